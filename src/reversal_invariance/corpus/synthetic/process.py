"""What every synthetic source offers. All quantities are in nats."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from reversal_invariance.corpus.synthetic.settings import LETTERS

Symbols = NDArray[np.int64]
Floats = NDArray[np.float64]


class Process(ABC):
    """A stationary source. None stands for a value that is not known."""

    symbols: int
    document_length = 1024
    entropy_rate: float  # h, Eq. 8
    divergence: float  # A, Eq. 11
    simulation_error = 0.0  # the larger of their standard errors, where they are simulated

    @property
    def alphabet(self) -> str:
        """How each symbol is written."""
        return LETTERS[: self.symbols]

    @abstractmethod
    def sample(self, documents: int, generator: np.random.Generator) -> Symbols:
        """One row for each document."""

    @abstractmethod
    def block_entropy(self, length: int) -> float | None:
        """H_k: the entropy of k consecutive symbols."""

    @abstractmethod
    def block_divergence(self, length: int) -> float | None:
        """D_k: the KL divergence between k consecutive symbols and their reversal."""

    def surprisals(self, sequences: Symbols) -> Floats | None:
        """−log P(x_t | the symbols before it in its row): the loss of a perfect model."""
        return None
