"""Counts of k-grams, kept by stretch of text so that estimates can have intervals."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

from reversal_invariance.measurement.information.symbols import END, Stream

FOLDS = 10
_CHUNK = 4_000_000
_PARTS = 64

Keys = NDArray[np.int64]


class Tally(NamedTuple):
    """Sorted k-grams, each written as a number with a digit for each symbol, and their counts."""

    keys: Keys
    counts: NDArray[np.uint32]


def _firsts(keys: Keys) -> NDArray[np.bool_]:
    """Marks the first of each run of equal keys."""
    return np.append(True, keys[1:] != keys[:-1])


def _summed(keys: Keys, counts: NDArray[np.uint32]) -> Tally:
    firsts = np.flatnonzero(_firsts(keys))
    return Tally(keys[firsts], np.add.reduceat(counts, firsts, dtype=np.uint32))


def _merged(tallies: Sequence[Tally]) -> Tally:
    keys = np.concatenate([tally.keys for tally in tallies])
    keys.sort()
    keys = keys[_firsts(keys)]
    counts = np.zeros(len(keys), dtype=np.uint32)
    for tally in tallies:
        counts[np.searchsorted(keys, tally.keys)] += tally.counts
    return Tally(keys, counts)


def in_chunks(function: Callable[[Keys], NDArray[Any]], values: Keys) -> NDArray[Any]:
    """Keeps temporaries small, since shuffled text has tens of millions of distinct k-grams."""
    return np.concatenate([function(part) for part in np.array_split(values, _PARTS)])


def _count(stream: Stream, start: int, end: int, order: int) -> Tally:
    symbols = stream.symbols.take(np.arange(start, end + order - 1), mode="wrap")
    keys = np.zeros(end - start, dtype=np.int64)
    for offset in range(order):
        keys *= len(stream.names)
        keys += symbols[offset : offset + len(keys)]
    found, counts = np.unique(keys, return_counts=True)
    return Tally(found, counts.astype(np.uint32))


def entropy_of(counts: NDArray[np.uint32]) -> float:
    values, repeats = np.unique(counts, return_counts=True)
    return float(repeats @ entr(values / counts.sum()))


class KGrams:
    """The k-grams that start in each tenth of a stream, which is read as a circle."""

    def __init__(self, order: int, base: int, folds: list[Tally]) -> None:
        self.order, self.base, self.folds = order, base, folds
        keys, counts = _merged(folds)
        self.entropy = entropy_of(counts)
        inside = in_chunks(self._has_no_end, keys)
        self.within_documents = Tally(keys[inside], counts[inside])

    def digits(self, keys: Keys) -> Iterator[Keys]:
        """The symbols of each k-gram, from the last to the first."""
        for _ in range(self.order):
            keys, digit = np.divmod(keys, self.base)
            yield digit

    def _has_no_end(self, keys: Keys) -> NDArray[np.bool_]:
        return np.asarray(np.logical_and.reduce([digit != END for digit in self.digits(keys)]))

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
