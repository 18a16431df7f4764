"""Counts of k-grams, kept by stretch of text so that estimates can have intervals."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reversal_invariance.information.symbols import END, Stream

FOLDS = 10
_CHUNK = 4_000_000

Keys = NDArray[np.int64]
Counts = NDArray[np.float64]


class Tally(NamedTuple):
    """Sorted k-grams, each written as a number with a digit for each symbol, and their counts."""

    keys: Keys
    counts: NDArray[np.uint32]


def _summed(keys: Keys, counts: NDArray[np.uint32]) -> Tally:
    """Add up the counts of equal keys, which must be neighbours."""
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    return Tally(keys[firsts], np.add.reduceat(counts, firsts, dtype=np.uint32))


def _merged(tallies: Sequence[Tally]) -> Tally:
    total = tallies[0]
    for tally in tallies[1:]:
        keys, counts = np.append(total.keys, tally.keys), np.append(total.counts, tally.counts)
        order = np.argsort(keys, kind="stable")
        total = _summed(keys[order], counts[order])
    return total


def _count(stream: Stream, start: int, end: int, order: int) -> Tally:
    symbols = stream.symbols.take(np.arange(start, end + order - 1), mode="wrap")
    keys = np.zeros(end - start, dtype=np.int64)
    for offset in range(order):
        keys *= len(stream.names)
        keys += symbols[offset : offset + len(keys)]
    found, counts = np.unique(keys, return_counts=True)
    return Tally(found, counts.astype(np.uint32))


class KGrams:
    """The k-grams that start in each tenth of a stream, which is read as a circle."""

    def __init__(self, order: int, base: int, folds: list[Tally]) -> None:
        self.order, self.base, self.folds = order, base, folds
        self.total = _merged(folds)

    def digits(self, keys: Keys) -> Iterator[Keys]:
        """The symbols of each k-gram, from the last to the first."""
        for _ in range(self.order):
            keys, digit = np.divmod(keys, self.base)
            yield digit

    def within_documents(self) -> Tally:
        inside = np.logical_and.reduce([digit != END for digit in self.digits(self.total.keys)])
        return Tally(self.total.keys[inside], self.total.counts[inside])

    def reversal_of(self, keys: Keys) -> Keys:
        mirrored = np.zeros_like(keys)
        for digit in self.digits(keys):
            mirrored = mirrored * self.base + digit
        return mirrored

    def shorter(self) -> "KGrams":
        folds = [_summed(keys // self.base, counts) for keys, counts in self.folds]
        return KGrams(self.order - 1, self.base, folds)


def highest_order(stream: Stream, wanted: int) -> int:
    """A k-gram has to fit in 63 bits."""
    return max(k for k in range(1, wanted + 1) if len(stream.names) ** k < 2**63)


def count_kgrams(stream: Stream, order: int) -> Iterator[KGrams]:
    """The counts at every order from `order` down to 1."""
    edges = np.linspace(0, len(stream.symbols), FOLDS + 1).astype(int)
    folds = [
        _merged([_count(stream, i, min(i + _CHUNK, end), order) for i in range(start, end, _CHUNK)])
        for start, end in itertools.pairwise(edges)
    ]
    grams = KGrams(order, len(stream.names), folds)
    del folds
    yield grams
    while grams.order > 1:
        grams = grams.shorter()
        yield grams
