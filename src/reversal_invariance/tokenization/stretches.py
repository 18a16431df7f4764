"""Cuts long texts for `tokenizers`, which takes about 150 bytes of memory for each byte."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import regex

STRETCH = 250_000
# A cut is tried at this many places in a row, with this much text on either side.
_TRIES, _MARGIN = 200, 500
# Learning merges takes time quadratic in the length of a piece.
_RUN = 1000
_UNBROKEN = regex.compile(r"\p{L}++|\p{N}++|[^\s\p{L}\p{N}]++|\s++")


def _cut(text: str, cuts: Sequence[int]) -> list[str]:
    return [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]


def stretches(text: str, parse: Callable[[str], list[Any]]) -> list[str]:
    """Cut only where `parse` makes the same of the text around, whether it is cut or whole."""
    cuts = []
    for aim in range(STRETCH, len(text) - _TRIES - _MARGIN, STRETCH):
        for cut in range(aim, aim + _TRIES):
            left, right = text[cut - _MARGIN : cut], text[cut : cut + _MARGIN]
            if parse(left + right) == parse(left) + parse(right):
                cuts.append(cut)
                break
    return _cut(text, cuts) if cuts else [text]


def without_long_runs(text: str) -> list[str]:
    """Cuts inside pieces of thousands of characters, as in DNA. Reversed text is cut alike."""
    left = range(_RUN, (len(text) - _RUN) // 2 + 1, _RUN)
    places = [*left, *(len(text) - place for place in reversed(left))]
    return _cut(text, [p for p in places if _UNBROKEN.fullmatch(text, p - _RUN, p + _RUN)])
