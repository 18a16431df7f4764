"""Progress as whole lines, which stay readable in a log and beside other jobs."""

import sys
import time
from datetime import timedelta

_SECONDS_BETWEEN_LINES = 10


class Progress:
    """Counts the steps of one job."""

    def __init__(self, label: str, total: int) -> None:
        self._label, self._total, self._done = label, total, 0
        self._started = self._shown = time.monotonic()

    def advance(self, direction: str, loss: float | None) -> None:
        self._done += 1
        now = time.monotonic()
        if now - self._shown < _SECONDS_BETWEEN_LINES and self._done < self._total:
            return
        self._shown = now
        left = (now - self._started) * (self._total - self._done) / self._done
        status = "diverged" if loss is None else f"{loss:.3f} bits per byte"
        print(
            f"{self._label}: {self._done / self._total:.0%} done, "
            f"{timedelta(seconds=round(left))} left ({direction}, {status})",
            file=sys.stderr,
            flush=True,
        )
