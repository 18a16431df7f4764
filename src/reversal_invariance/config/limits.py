"""The limits on the size of a config."""

from collections.abc import Mapping
from typing import Any

from reversal_invariance.errors import StudyError

# A study at the limit of 10,000 pairs needs about a tenth of the first two.
MAX_BYTES, _MAX_VALUES, _MAX_DEPTH = 1_000_000, 100_000, 20
TOO_DEEP = f"is nested over the limit of {_MAX_DEPTH} levels. Check its brackets and aliases."


def check_extent(config: Any) -> None:
    """Aliases can make a few lines stand for billions of values, or for themselves."""
    pending, count = [(config, 0)], 0
    while pending:
        value, depth = pending.pop()
        if isinstance(value, Mapping | list | tuple):
            count += len(value)
            if depth > _MAX_DEPTH:
                raise StudyError(f"It {TOO_DEEP}")
            if count > _MAX_VALUES:
                raise StudyError(
                    f"It is over the limit of {_MAX_VALUES:,} values, with each alias written out. "
                    "Shorten its lists."
                )
            parts = value.values() if isinstance(value, Mapping) else value
            pending += ((part, depth + 1) for part in parts)
