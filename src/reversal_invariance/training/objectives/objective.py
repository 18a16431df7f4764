"""The class that every objective extends."""

from typing import NamedTuple

from torch import Tensor, nn

from reversal_invariance.models.network import Network
from reversal_invariance.training.objectives.settings import ObjectiveSettings


class ObjectiveSetup(NamedTuple):
    """What an objective is told of its run."""

    weight: float
    order: int
    width: int
    vocab_size: int
    reverse: nn.Module
    settings: ObjectiveSettings


class Objective(nn.Module):
    """The mean NLL plus `weight` times a term. Its parameters are trained with the model's."""

    # What a step costs, in passes of the model over the batch. NLL alone takes one.
    passes: float = 1

    def __init__(self, setup: ObjectiveSetup) -> None:
        super().__init__()
        self.weight, self.reverse = setup.weight, setup.reverse

    def term(self, model: Network, tokens: Tensor, nll: Tensor) -> Tensor:
        """One number for a batch of windows. `nll` is `model.nll(tokens)`."""
        raise NotImplementedError

    def forward(self, model: Network, tokens: Tensor) -> Tensor:
        mean, each = model.mean_and_each_nll(tokens)
        return mean + self.weight * self.term(model, tokens, each)
