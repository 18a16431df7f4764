"""One display of progress for a whole study: a bar on a terminal, and otherwise a line at times."""

import sys
import threading
import time
from collections.abc import Callable, Hashable, Mapping

from tqdm import tqdm

_SECONDS_BETWEEN_LOOKS = 1
# Lines come at least this far apart, and further as the study goes on.
_SECONDS_BETWEEN_LINES, _SHARE_OF_ELAPSED = 30, 0.15
# Before this, the time is mostly that of starting.
_LEAST_SHARE = 0.03


def status(share: float, finished: int, jobs: int, elapsed: float) -> str:
    left = ""
    if share >= _LEAST_SHARE:
        left = f", about {tqdm.format_interval(elapsed * (1 - share) / share)} left"
    return f"{share:.0%} done, {finished} of {jobs} jobs in {tqdm.format_interval(elapsed)}{left}"


class Display:
    """`weights` are the jobs' expected times, and `share_of` tells how far a running one is."""

    def __init__(
        self, weights: Mapping[Hashable, float], share_of: Callable[[Hashable], float]
    ) -> None:
        self._weights, self._share_of = weights, share_of
        self._total, self._done, self._finished = sum(weights.values()), 0.0, 0
        self.running: set[Hashable] = set()
        self._started = self._shown = time.monotonic()
        form = "{desc} |{bar}|"
        self._bar = tqdm(total=1, bar_format=form, disable=None, leave=False, dynamic_ncols=True)
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._keep_showing, daemon=True)
        self._thread.start()

    def finish(self, job: Hashable) -> None:
        self.running.discard(job)
        self._done += self._weights.get(job, 0)
        self._finished += 1

    def _show(self) -> None:
        now = time.monotonic()
        elapsed = now - self._started
        is_due = now - self._shown >= max(_SECONDS_BETWEEN_LINES, _SHARE_OF_ELAPSED * elapsed)
        begun = sum(self._weights.get(job, 0) * self._share_of(job) for job in self.running.copy())
        if self._bar.disable and not is_due:
            return
        self._bar.n = share = min(1, (self._done + begun) / self._total)
        text, self._shown = status(share, self._finished, len(self._weights), elapsed), now
        if self._bar.disable:
            print(text, file=sys.stderr, flush=True)
        else:
            self._bar.set_description_str(text)

    def _keep_showing(self) -> None:
        while not self._closed.wait(_SECONDS_BETWEEN_LOOKS):
            self._show()

    def close(self) -> None:
        self._closed.set()
        self._thread.join()
        self._bar.close()


def say(text: str) -> None:
    """Above the bar."""
    tqdm.write(text, file=sys.stderr)
