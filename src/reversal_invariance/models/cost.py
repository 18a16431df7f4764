"""What a model costs, from its shape alone where we wrote the family."""

from typing import NamedTuple

from reversal_invariance.models.register import TRANSFORMER
from reversal_invariance.models.settings import Architecture

# The square matrices in one layer.
_MATRICES = {TRANSFORMER: 12, "lstm": 8, "gru": 6}


class Counts(NamedTuple):
    """A model's parameters: `body`, and `per_token` more for each token of its vocabulary."""

    body: int
    per_token: int
    width: int

    @classmethod
    def of(cls, shape: Architecture) -> "Counts":
        """The matrices and the vocabulary's tables. Gains, biases and positions add little."""
        body = _MATRICES.get(shape.family, 0) * shape.layers * shape.width**2
        return cls(body, (1 if shape.tied else 2) * shape.width, shape.width)

    def parameters(self, vocab_size: int) -> int:
        return self.body + self.per_token * vocab_size


def flops_per_token(shape: Architecture, vocab_size: int, counts: Counts | None = None) -> int:
    """Forward and backward, with attention over the whole window, and without the optimiser."""
    body, _, width = counts or Counts.of(shape)
    attention = 2 * shape.layers * shape.context * width if shape.heads else 0
    return 6 * (body + attention + vocab_size * width)


def activations_per_token(shape: Architecture, counts: Counts) -> int:
    """About how many numbers a step keeps for its backward pass."""
    layers = shape.layers or max(1, counts.body // max(1, 8 * counts.width**2))
    return layers * (20 * counts.width + 2 * shape.heads * shape.context)
