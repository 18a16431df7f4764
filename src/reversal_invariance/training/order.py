"""The order in which a run reads its windows. Needs numpy alone."""

import numpy as np
from numpy.typing import NDArray


def reading_order(count: int, needed: int, seed: int, nested: bool) -> NDArray[np.int64]:
    """Each of `count` windows once in each epoch, until `needed` have been read.

    Only if `nested` does a short run read the first ones of a longer run.
    """
    generator = np.random.default_rng(seed)
    epochs = [
        generator.choice(count, count if nested else min(count, needed - start), replace=False)
        for start in range(0, needed, count)
    ]
    return np.concatenate(epochs)[:needed]
