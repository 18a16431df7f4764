"""A language that is easier in one direction, though its entropy is the same in both."""

import math

import numpy as np

from reversal_invariance.corpus.synthetic.process import Process, Symbols

_RECORDS_PER_DOCUMENT = 64


class Linear(Process):
    """Records of n uniform symbols x, followed by y with y_i = x_i + x_(i−1) modulo q.

    Read forward, each y_i follows from two earlier symbols. Read backward, the first x to be
    predicted is an alternating sum of all n of the y. After Papadopoulos, Wenger and Hongler,
    "Arrows of Time for Large Language Models" (arXiv 2401.17505).
    """

    # Most records cannot be read backwards at all.
    divergence = math.inf

    def __init__(self, states: int, length: int, mirrored: bool) -> None:
        self.symbols, self._length, self._mirrored = states, length, mirrored
        self.document_length = _RECORDS_PER_DOCUMENT * 2 * length
        self.entropy_rate = math.log(states) / 2

    def sample(self, documents: int, generator: np.random.Generator) -> Symbols:
        x = generator.integers(self.symbols, size=(documents * _RECORDS_PER_DOCUMENT, self._length))
        y = (x + np.pad(x[:, :-1], ((0, 0), (1, 0)))) % self.symbols
        text = np.hstack([x, y]).reshape(documents, -1)
        return text[:, ::-1] if self._mirrored else text

    def block_entropy(self, length: int) -> float | None:
        """Any n consecutive symbols are uniform."""
        return length * math.log(self.symbols) if length <= self._length else None

    def block_divergence(self, length: int) -> float | None:
        return 0.0 if length <= self._length else None


class LinearWords(Process):
    """The linear language with a space beside each symbol: all its structure is between words."""

    divergence = math.inf

    def __init__(self, states: int, length: int, mirrored: bool) -> None:
        self._words = Linear(states, length, mirrored)
        self.symbols = states + 1
        self.document_length = 2 * self._words.document_length
        self.entropy_rate = self._words.entropy_rate / 2

    @property
    def alphabet(self) -> str:
        return self._words.alphabet + " "

    def sample(self, documents: int, generator: np.random.Generator) -> Symbols:
        text = np.full((documents, self.document_length), self._words.symbols)
        text[:, ::2] = self._words.sample(documents, generator)
        # Half of the documents start with a space, so that a model learns to start at either.
        shifted = generator.random((documents, 1)) < 0.5
        return np.where(shifted, np.roll(text, 1, axis=1), text)

    def block_entropy(self, length: int) -> None:
        return None

    def block_divergence(self, length: int) -> None:
        return None
