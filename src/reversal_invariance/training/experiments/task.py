"""What every task offers the trainer."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from reversal_invariance.models.network import Network
from reversal_invariance.store.digest import key_of
from reversal_invariance.store.files import Record
from reversal_invariance.windows.files import Edges, Windows

Tokens = NDArray[np.int64]


class Task(ABC):
    windows: Windows
    # What each of its rows says of the task.
    labels: Mapping[str, float] = {}

    @abstractmethod
    def examine(self, model: Network) -> Iterator[Record]:
        """A row with `measure` and `value` for each result."""


def windows_of(
    training: Tokens, held_out: Tokens, vocab_size: int, edges: Edges | None = None
) -> Windows:
    """Generated rows as forward windows, in which a token counts as one byte.

    Validation only tells whether a run diverged. A good model finds held-out questions unlikely,
    so it takes training rows.
    """
    splits = {"train": training, "validation": training, "test": held_out}
    return Windows(
        {split: rows[:, None] for split, rows in splits.items()},
        np.arange(vocab_size),
        np.ones((1, vocab_size), dtype=np.int64),
        edges or {},
        key_of([hashlib.sha256(training.tobytes()).hexdigest(), training.shape, vocab_size, edges]),
    )
