"""How much of the test text also occurs in the training text, as passages."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from reversal_invariance.corpus.documents import read_texts, sample_documents

# About twelve English words: too long to recur by chance. `_hashes` needs a power of two.
PASSAGE_BYTES = 64
_TEST_MB = 4
# Neither occurs in UTF-8.
_BETWEEN, _FILLER = b"\xff", b"\xfe"
_MULTIPLIERS = np.random.default_rng(0).integers(2**61, size=7, dtype=np.uint64) * 8 + 3
_FILTER_BITS = 26
_BYTES_AT_ONCE = 1 << 15

_Hashes = NDArray[np.uint64]


def _folded(texts: Iterable[str]) -> NDArray[np.uint8]:
    """Without letter case or layout. A short document is filled up, so that it is one passage."""
    folded = (" ".join(text.casefold().split()).encode() for text in texts)
    joined = _BETWEEN.join(data.ljust(PASSAGE_BYTES, _FILLER) for data in folded)
    return np.frombuffer(joined, np.uint8)


def _hashes(data: NDArray[np.uint8]) -> Iterator[_Hashes]:
    """Of the passage at each offset, built from the hashes of its halves, while in cache."""
    for start in range(0, len(data) - PASSAGE_BYTES + 1, _BYTES_AT_ONCE):
        hashes = data[start : start + _BYTES_AT_ONCE + PASSAGE_BYTES - 1].astype(np.uint64)
        for level in range(PASSAGE_BYTES.bit_length() - 1):
            hashes = hashes[: -(2**level)] * _MULTIPLIERS[level] + hashes[2**level :]
        yield hashes * _MULTIPLIERS[-1]


def _slots(hashes: _Hashes) -> NDArray[np.int64]:
    return (hashes >> (64 - _FILTER_BITS)).view(np.int64)


def shared_share(test: Iterable[str], training: Iterable[Iterable[str]]) -> float:
    """The share of the folded test bytes that lie in a passage which some training text has too."""
    data = _folded(test)
    wanted, places = np.unique(np.concatenate(list(_hashes(data))), return_inverse=True)
    is_wanted, is_found = np.zeros(1 << _FILTER_BITS, bool), np.zeros(len(wanted), bool)
    is_wanted[_slots(wanted)] = True
    for texts in training:
        likely = np.concatenate([h[is_wanted[_slots(h)]] for h in _hashes(_folded(texts))])
        likely.sort()
        nearest = np.searchsorted(wanted, likely).clip(max=len(wanted) - 1)
        is_found[nearest[wanted[nearest] == likely]] = True
    joints = np.cumsum(np.append(0, data == _BETWEEN[0]), dtype=np.int32)
    starts = is_found[places] & (joints[PASSAGE_BYTES:] == joints[:-PASSAGE_BYTES])
    before = np.cumsum(np.pad(starts, (PASSAGE_BYTES, PASSAGE_BYTES - 1)), dtype=np.int32)
    covered = before[PASSAGE_BYTES:] > before[:-PASSAGE_BYTES]
    return float(covered[data < _FILLER[0]].mean())


def overlap_of(documents: Path) -> float:
    """A sample of the test split, against all of the training split."""
    sample = sample_documents(documents, ["test"], _TEST_MB)
    return shared_share(sample, read_texts(documents, ["train"]))
