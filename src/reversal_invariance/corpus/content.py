"""The digest that stands for a corpus's files, wherever they lie."""

from collections.abc import Mapping
from pathlib import Path

from reversal_invariance.corpus.reading.formats import format_of
from reversal_invariance.corpus.reading.selection import Selection
from reversal_invariance.store.digest import key_of


def content_of(parts: dict[str, Selection], digests: Mapping[Path, str]) -> str:
    """From each file's SHA-256, in reading order. Of its path, only the format counts."""
    files = ((part, file) for part, selection in parts.items() for file in selection.files)
    return key_of([[part, format_of(f.name), f.member, digests[f.path]] for part, f in files])
