"""A bar on a terminal, and otherwise a line at times."""

import sys
import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from tqdm import tqdm

_SECONDS_BETWEEN_LOOKS = 1
# Lines come at least this far apart, and further as the study goes on.
_SECONDS_BETWEEN_LINES, _SHARE_OF_ELAPSED = 30, 0.15
# Before this, the time is mostly that of starting.
_LEAST_SHARE = 0.03


class Progress(NamedTuple):
    share: float  # of the work
    finished: int
    jobs: int


def status(progress: Progress, elapsed: float) -> str:
    (share, finished, jobs), left = progress, ""
    if share >= _LEAST_SHARE:
        left = f", about {tqdm.format_interval(elapsed * (1 - share) / share)} left"
    return f"{share:.0%} done, {finished} of {jobs} jobs in {tqdm.format_interval(elapsed)}{left}"


class Display:
    """It calls `look` every second, in a thread of its own."""

    def __init__(self, look: Callable[[], Progress]) -> None:
        self._look = look
        self._started = self._shown = time.monotonic()
        # tqdm's own lock is a semaphore, of which a killed process leaves a warning on macOS.
        tqdm.set_lock(threading.RLock())
        form = "{desc} |{bar}|"
        self._bar = tqdm(total=1, bar_format=form, disable=None, leave=False, dynamic_ncols=True)
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._keep_showing, daemon=True)
        self._thread.start()

    def _show(self) -> None:
        progress, now = self._look(), time.monotonic()
        elapsed = now - self._started
        if not self._bar.disable:
            self._bar.n = progress.share
            self._bar.set_description_str(status(progress, elapsed))
        elif now - self._shown >= max(_SECONDS_BETWEEN_LINES, _SHARE_OF_ELAPSED * elapsed):
            self._shown = now
            say(status(progress, elapsed))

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
