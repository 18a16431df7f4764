"""The reversal operator T, at the units that need no tokenizer."""

import numpy as np
import regex
from numpy.typing import NDArray

# A run of white space is a unit too, so that reversing words loses nothing.
_PATTERNS = {"grapheme": regex.compile(r"\X"), "word": regex.compile(r"\s+|\S+")}


def split_units(text: str, reversal: str) -> list[str]:
    return list(text) if reversal == "codepoint" else _PATTERNS[reversal].findall(text)


def reverse(text: str, reversal: str = "codepoint") -> str:
    """T of Definition 4.1: the units in the opposite order, each left as it is."""
    return text[::-1] if reversal == "codepoint" else "".join(reversed(split_units(text, reversal)))


def in_direction(texts: list[str], direction: str) -> list[str]:
    """As they are written, or each reversed by code point."""
    return texts if direction == "forward" else [reverse(text) for text in texts]


def unit_edges(text: str, reversal: str) -> NDArray[np.bool_]:
    """For each byte offset, both ends included: may the text be cut there before reversing it?"""
    data = np.frombuffer(text.encode(), np.uint8)
    if reversal == "codepoint":
        return np.append(data & 0xC0 != 0x80, True)
    edges = np.zeros(len(data) + 1, dtype=bool)
    edges[np.cumsum([0, *(len(part.encode()) for part in split_units(text, reversal))])] = True
    return edges


def squared_widths(text: str, reversal: str) -> int:
    """Divided by the bytes of the text, this is the size of the unit that a typical byte is in."""
    return int((np.diff(np.flatnonzero(unit_edges(text, reversal))) ** 2).sum())
