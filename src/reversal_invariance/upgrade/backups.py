"""Keeps the original of a file that is about to be rewritten."""

from itertools import count
from pathlib import Path

from reversal_invariance.store.files import copy


def back_up(file: Path) -> Path:
    """Beside it, and never over an earlier backup."""
    for number in count(1):
        path = file.with_name(f"{file.name}.before-upgrade{f'-{number}' if number > 1 else ''}")
        if not path.exists():
            copy(file, path)
        if path.read_bytes() == file.read_bytes():
            break
    return path
