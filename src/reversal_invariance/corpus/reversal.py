"""The reversal operator T, at the units that need no tokenizer."""

import numpy as np
import regex
from numpy.typing import NDArray

# A run of white space is a unit too, so that reversing words loses nothing.
_PATTERNS = {"grapheme": regex.compile(r"\X"), "word": regex.compile(r"\s+|\S+")}


def split_units(text: str, unit: str) -> list[str]:
    return list(text) if unit == "codepoint" else _PATTERNS[unit].findall(text)


def reverse(text: str, unit: str = "codepoint") -> str:
    """T of Definition 4.1: the units in the opposite order, each left as it is."""
    return text[::-1] if unit == "codepoint" else "".join(reversed(split_units(text, unit)))


def unit_edges(text: str, unit: str) -> NDArray[np.bool_]:
    """For each byte offset, both ends included: may the text be cut there before reversing it?"""
    data = np.frombuffer(text.encode(), np.uint8)
    if unit == "codepoint":
        return np.append(data & 0xC0 != 0x80, True)
    edges = np.zeros(len(data) + 1, dtype=bool)
    edges[np.cumsum([0, *(len(part.encode()) for part in split_units(text, unit))])] = True
    return edges


def squared_widths(text: str, unit: str) -> int:
    """Divided by the bytes of the text, this is the size of the unit that a typical byte is in."""
    return int((np.diff(np.flatnonzero(unit_edges(text, unit))) ** 2).sum())
