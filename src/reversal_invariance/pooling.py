"""Per-token values, summed into the parts that the intervals are taken over."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_BLOCKS = 16


def band_starts(context: int) -> list[int]:
    """Positions are pooled in bands that double in width: 0, 1, 2 to 3, 4 to 7, and so on."""
    return [0, *(2**power for power in range((context - 1).bit_length()))]


def by_block_and_band(values: NDArray[Any]) -> NDArray[np.float64]:
    """Sum a value of each token over consecutive blocks of windows, and over bands of positions."""
    blocks = np.array_split(values.astype(np.float64), min(_BLOCKS, len(values)))
    sums = np.array([block.sum(axis=0) for block in blocks])
    return np.add.reduceat(sums, band_starts(values.shape[1]), axis=1)
