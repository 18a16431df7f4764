"""What a user should see of a job's log."""

import os
import re
from contextlib import suppress
from pathlib import Path

_TAIL_BYTES = 20_000
_TRACEBACK = "Traceback (most recent call last):"


def tail_of(log: Path, size: int = _TAIL_BYTES) -> str:
    """Empty if the job has not begun it."""
    with suppress(OSError), log.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - size))
        return file.read().decode(errors="replace")
    return ""


def share_done(log: str) -> float:
    """By the last of the lines that training prints."""
    shares = re.findall(r": (\d+)% done, ", log)
    return int(shares[-1]) / 100 if shares else 0


def cautions_in(log: str) -> list[str]:
    return re.findall(r"^Caution: .*", log, re.M)


def cause_in(log: str) -> str | None:
    """Our own message, or else the last exception without the frames that led to it."""
    if found := list(re.finditer(r"^Error: ", log, re.M)):
        return log[found[-1].start() :].strip()
    if _TRACEBACK in log:
        lines = log.rpartition(_TRACEBACK)[2].splitlines()
        return "Error: " + next((line for line in lines if line[:1].strip()), "unknown")
    return None
