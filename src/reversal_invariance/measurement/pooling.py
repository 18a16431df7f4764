"""Per-token values, summed into the parts that the intervals are taken over."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from reversal_invariance.windows.files import BLOCKS

Floats = NDArray[np.float64]


def band_starts(context: int) -> list[int]:
    """Positions are pooled in bands that double in width: 0, 1, 2 to 3, 4 to 7, and so on."""
    return [0, *(2**power for power in range((context - 1).bit_length()))]


def by_block_and_band(values: NDArray[Any], block_starts: Sequence[int] = ()) -> Floats:
    """Sum a value of each token over consecutive blocks of windows, and over bands of positions.

    Unless their starts are given, the blocks have equally many windows.
    """
    cuts = block_starts[1:] if block_starts else min(BLOCKS, len(values))
    sums = np.array([block.sum(axis=0) for block in np.array_split(values.astype(float), cuts)])
    return np.add.reduceat(sums, band_starts(values.shape[1]), axis=1)


def ratio_by_block(numerator: Floats, denominator: Floats) -> tuple[Floats, Floats]:
    """Each seed's ratio of totals, and what each block would make it, to first order.

    Both arguments are shaped seed × block × band.
    """
    top, bottom = numerator.sum(axis=2), denominator.sum(axis=2)
    ratio = top.sum(axis=1, keepdims=True) / bottom.sum(axis=1, keepdims=True)
    return ratio, ratio + (top - ratio * bottom) / bottom.mean(axis=1, keepdims=True)


def log_loss_by_block(nats: ArrayLike, sizes: ArrayLike) -> Floats:
    """100 × the log of the loss per byte, as the jackknife's pseudo-value for each block.

    Both arguments are sums, shaped … × block × band. The mean over blocks is exactly the value on
    them all, and the spread gives its standard error, even if their sizes differ.
    """
    top, bottom = np.sum(nats, axis=-1), np.sum(sizes, axis=-1)
    all_top, all_bottom = (each.sum(axis=-1, keepdims=True) for each in (top, bottom))
    # A block that has all the text cannot be left out.
    is_part = bottom < all_bottom
    without = np.log((all_top - is_part * top) / (all_bottom - is_part * bottom))
    deviations = (top.shape[-1] - 1) * (without.mean(axis=-1, keepdims=True) - without)
    return np.asarray(100 * (np.log(all_top / all_bottom) + deviations))
