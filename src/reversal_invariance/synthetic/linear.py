"""A language that is easier in one direction, though its entropy is the same in both."""

import math

import numpy as np

from reversal_invariance.synthetic.process import Process, Symbols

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
