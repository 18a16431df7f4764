"""What a user should see of a job's log."""

import re
from contextlib import suppress
from pathlib import Path

_TRACEBACK = "Traceback (most recent call last):"


class Log:
    """Follows the log of a running job. Each line is read once."""

    def __init__(self, path: Path) -> None:
        self.path, self.share_done, self._read = path, 0.0, 0

    def _from(self, start: int) -> bytes:
        """Empty if the job has not begun it."""
        with suppress(OSError), self.path.open("rb") as file:
            file.seek(start)
            return file.read()
        return b""

    def whole(self) -> str:
        return self._from(0).decode(errors="replace")

    def new_cautions(self) -> list[str]:
        """This also takes up the progress that training has printed."""
        lines, end, _ = self._from(self._read).rpartition(b"\n")
        self._read += len(lines + end)
        text = lines.decode(errors="replace")
        if shares := re.findall(r": (\d+)% done, ", text):
            self.share_done = int(shares[-1]) / 100
        return re.findall(r"^Caution: .*", text, re.M)


def cause_in(log: str) -> str | None:
    """Our own message, or else the last exception without the frames that led to it."""
    if found := list(re.finditer(r"^Error: ", log, re.M)):
        return log[found[-1].start() :].strip()
    if _TRACEBACK in log:
        lines = log.rpartition(_TRACEBACK)[2].splitlines()
        return "Error: " + next((line for line in lines if line[:1].strip()), "unknown")
    return None
