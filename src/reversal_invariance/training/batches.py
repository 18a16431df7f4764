"""Training batches as a function of seed and step."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch.utils.data import Dataset

from reversal_invariance.training.order import reading_order


class Batches(Dataset[torch.Tensor]):
    """Visits every window once in each epoch, in an order that the seed draws."""

    def __init__(
        self,
        tokens: NDArray[np.signedinteger],
        steps: int,
        size: int,
        seed: int,
        nested: bool = False,
    ) -> None:
        self._tokens = tokens
        self._order = reading_order(len(tokens), steps * size, seed, nested).reshape(steps, size)

    def __len__(self) -> int:
        return len(self._order)

    def __getitem__(self, step: int) -> torch.Tensor:
        return torch.from_numpy(np.array(self._tokens[self._order[step]], dtype=np.int64))
