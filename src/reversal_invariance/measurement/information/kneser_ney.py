"""An n-gram model with interpolated Kneser-Ney smoothing. Needs numpy alone."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from reversal_invariance.windows.files import PADDING

ORDER = 3
DISCOUNT = 0.75

# An n-gram is a number with a digit for each token, and fewer digits near the start of a window.
# The boundary token that opens a window has a digit of its own, since a window may open anywhere
# in a text, and a boundary token inside one comes before the start of a document.
_OPENING, _FIRST_TOKEN = 1, 2

Integers = NDArray[np.int64]


def _grams(windows: Integers, base: int) -> Integers:
    """The n-gram that ends at each token."""
    digits = np.pad(windows.astype(np.int64) + _FIRST_TOKEN, [(0, 0), (ORDER - 1, 0)])
    digits[:, ORDER - 2] = _OPENING
    grams = np.zeros(windows.shape, dtype=np.int64)
    for offset in range(ORDER):
        grams *= base
        grams += digits[:, offset : offset + windows.shape[1]]
    return grams[windows != PADDING]


def _tallies(grams: Integers, base: int) -> Iterator[tuple[Integers, Integers]]:
    """Sorted n-grams and their counts, from the highest order down.

    A shorter one counts the different tokens that it follows. One that opens a window follows
    none, and so counts its occurrences.
    """
    for order in range(ORDER, 0, -1):
        lowest = base ** (order - 1)
        is_short = grams < lowest
        seen, counts = np.unique(grams[~is_short], return_counts=True)
        yield seen, counts
        grams = np.concatenate([seen % lowest, grams[is_short]])


def _interpolated(
    grams: Integers, lower: NDArray[np.float64], seen: Integers, counts: Integers, base: int
) -> NDArray[np.float64]:
    """The chance of each n-gram's last token. After an unseen context it stays `lower`."""
    before, contexts = np.append(0, counts.cumsum()), grams - grams % base
    first, last, at, past = np.searchsorted(seen, [contexts, contexts + base, grams, grams + 1])
    count, total = before[past] - before[at], before[last] - before[first]
    mass = np.maximum(count - DISCOUNT, 0) + DISCOUNT * (last - first) * lower
    return np.where(total > 0, mass / np.maximum(total, 1), lower)


def surprisals(train: Integers, test: Integers, vocab_size: int) -> NDArray[np.float64]:
    """Nats for each token of `test`, and zero for padding. Both are window × position.

    `vocab_size` counts the boundary token, which is all the context that a first token has.
    """
    base = int(vocab_size) + _FIRST_TOKEN
    if base**ORDER >= 2**63:
        raise ValueError(f"With {vocab_size:,} token ids, a {ORDER}-gram does not fit in 63 bits.")
    grams, inverse = np.unique(_grams(test, base), return_inverse=True)
    chances = np.full(len(grams), 1 / vocab_size)
    tallies = list(_tallies(_grams(train, base), base))
    for order, (seen, counts) in enumerate(reversed(tallies), start=1):
        chances = _interpolated(grams % base**order, chances, seen, counts, base)
    nats = np.zeros(test.shape)
    nats[test != PADDING] = -np.log(chances)[inverse]
    return nats
