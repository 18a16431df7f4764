"""Finds the column that holds the text."""

from collections.abc import Sequence

from reversal_invariance.errors import StudyError


def matches(wanted: str, names: Sequence[str]) -> list[int]:
    exact = [i for i, name in enumerate(names) if name == wanted]
    loose = [i for i, name in enumerate(names) if name.strip().casefold() == wanted.casefold()]
    return exact or loose


def find_column(wanted: str, names: Sequence[str], where: object) -> int:
    """The index of the text column. Letter case counts only to settle a tie."""
    found = matches(wanted, names)
    if len(found) != 1:
        raise StudyError(
            f"`text_column`: {where} has {'more than one' if found else 'no'} column {wanted!r}. "
            f"Set `text_column` to one of: {', '.join(repr(name[:40]) for name in names[:30])}."
        )
    return found[0]


def as_text(value: object, where: str) -> str:
    """A missing value is an empty document. Anything else must be text already."""
    if value is not None and not isinstance(value, str):
        raise StudyError(
            f"`text_column`: {where} holds a {type(value).__name__}. Name a column of text."
        )
    return value or ""
