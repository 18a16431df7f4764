"""Two objectives that reward telling a sequence from its reversal."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from reversal_invariance.models.network import Network
from reversal_invariance.training.objectives.objective import Objective, ObjectiveSetup
from reversal_invariance.windows.files import PADDING

# Text has k-grams whose reversal never occurs, and would drive an unbounded score to infinity.
_LARGEST_SCORE = 6.0


class Contrast(Objective):
    """The logistic loss of telling x from rev x by log p(x) − log p(rev x).

    The source's own distribution minimises this as well as the NLL.
    """

    passes = 2

    def term(self, model: Network, tokens: Tensor, nll: Tensor) -> Tensor:
        log_ratio = (model.nll(self.reverse(tokens)) - nll).sum(dim=1)
        return F.softplus(-log_ratio).mean()


class Divergence(Objective):
    """Minus an estimate of A (Eq. 11), from a second head that scores k-grams.

    E[S − exp(−S)] + 1 ≤ D_k for any score S that changes sign under reversal, as in Kim et al.,
    "Learning Entropy Production via Neural Networks" (2020). D_k / (k − 1) is A for a first-order
    Markov source.
    """

    # Every other window, in both directions.
    passes = 2

    def __init__(self, setup: ObjectiveSetup) -> None:
        super().__init__(setup)
        self._order = setup.order
        self.head = nn.Parameter(torch.zeros(setup.vocab_size, setup.width))

    def score(self, model: Network, grams: Tensor) -> Tensor:
        both = torch.cat([grams, grams.flip(1)])
        fit = (model.features(both) * F.embedding(both, self.head)).sum(dim=(1, 2))
        forward, backward = fit.chunk(2)
        return _LARGEST_SCORE * torch.tanh((forward - backward) / _LARGEST_SCORE)

    def term(self, model: Network, tokens: Tensor, nll: Tensor) -> Tensor:
        grams = tokens[::2].unfold(1, self._order, self._order).flatten(0, 1)
        whole = grams[:, -1] != PADDING
        score = self.score(model, grams.clamp(min=0))
        bound = (whole * (score - torch.exp(-score) + 1)).sum() / whole.sum().clamp(min=1)
        return -bound / (self._order - 1)
