"""What a user should see of a job's log."""

import re
from contextlib import suppress
from pathlib import Path

_TRACEBACK = "Traceback (most recent call last):"
# Of study/job.py for each value that it begins, and of training/progress.py within that value.
_BEGUN = re.compile(r"(\d+)% to (\d+)% of this job: ")
_TRAINED = re.compile(r": (\d+)% done, ")


class Log:
    """Follows the log of a job that was started at the time `since`. Each line is read once."""

    def __init__(self, path: Path, since: float) -> None:
        self.path, self.share_done = path, 0.0
        self._read, self._span = 0, (0.0, 1.0)
        # On a cluster, an earlier attempt's log stays until the job leaves the queue.
        self._earlier = None
        with suppress(OSError):
            if (changed := path.stat().st_mtime) < since:
                self._earlier = changed

    def _from(self, start: int) -> bytes:
        """Empty if the job has not begun it."""
        with suppress(OSError), self.path.open("rb") as file:
            if self.path.stat().st_mtime != self._earlier:
                file.seek(start)
                return file.read()
        return b""

    def whole(self) -> str:
        return self._from(0).decode(errors="replace")

    def _take_progress(self, line: str) -> None:
        if begun := _BEGUN.match(line):
            self._span = int(begun[1]) / 100, int(begun[2]) / 100
            self.share_done = self._span[0]
        elif trained := _TRAINED.search(line):
            start, end = self._span
            self.share_done = start + (end - start) * int(trained[1]) / 100

    def new_cautions(self) -> list[str]:
        """This also brings `share_done` up to date."""
        whole_lines, end, _ = self._from(self._read).rpartition(b"\n")
        self._read += len(whole_lines + end)
        lines = whole_lines.decode(errors="replace").split("\n")
        for line in lines:
            self._take_progress(line)
        return [line for line in lines if line.startswith("Caution: ")]


def cause_in(log: str) -> str | None:
    """Our own message, or else the last exception without the frames that led to it."""
    if found := list(re.finditer(r"^Error: ", log, re.M)):
        return log[found[-1].start() :].strip()
    if _TRACEBACK in log:
        lines = log.rpartition(_TRACEBACK)[2].splitlines()
        return "Error: " + next((line for line in lines if line[:1].strip()), "unknown")
    return None
