"""What a model of any family offers. docs/own-models.md says how much of it is public."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum
from functools import cached_property
from typing import Self

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from reversal_invariance.errors import StudyError
from reversal_invariance.models.loss import surprisals
from reversal_invariance.models.settings import Architecture

State = dict[str, Tensor]


class Reading(Enum):
    """Which way a model looks, and where a short window sits among the absolute positions."""

    CAUSAL = "looks left"
    MIRRORED = "looks right, and ends at the last position"
    MIRRORED_AS_WRITTEN = "looks right, and starts at the first position"


class Network(nn.Module):
    """A causal language model. `vocab_size` counts the boundary token, which is the last id."""

    def __init__(self, shape: Architecture, vocab_size: int) -> None:
        super().__init__()
        self.shape, self.vocab_size, self.width = shape, vocab_size, shape.width
        self.boundary_id = vocab_size - 1

    def forward(self, inputs: Tensor) -> Tensor:
        """Logits for the token after each input, from that input and those on its left."""
        raise StudyError(f"{self.shape.family} defines no `forward`. Add one that gives logits.")

    def mirrored(self, inputs: Tensor) -> Tensor:
        """The same model turned round: logits from each input and those on its right."""
        raise NotImplementedError

    def obstacle_to_mirroring(self) -> str:
        """Why Theorem 4.5 cannot be checked on this model, if it cannot."""
        is_given = type(self).mirrored is not Network.mirrored
        return "" if is_given else "its class defines no `mirrored`"

    def mirror_weights(self, state: State) -> State:
        """The tensors that Ψ changes beyond Φπ."""
        return {}

    def mirror_weights_as_written(self, state: State) -> State:
        """The tensors that Remark 4.4 changes."""
        return {}

    @cached_property
    def vocabulary_axes(self) -> list[tuple[str, int]]:
        """What Φπ permutes: each tensor and axis that grows with the vocabulary."""
        with torch.random.fork_rng(devices=[]):
            larger = type(self)(self.shape, self.vocab_size + 1).state_dict()
        return [
            (name, axis)
            for name, tensor in self.state_dict().items()
            for axis, length in enumerate(tensor.shape)
            if length == self.vocab_size and larger[name].shape[axis] == length + 1
        ]

    def inputs_for(self, tokens: Tensor, reading: Reading = Reading.CAUSAL) -> Tensor:
        if reading is Reading.CAUSAL:
            return F.pad(tokens[:, :-1].clamp(min=0), (1, 0), value=self.boundary_id)
        return F.pad(tokens[:, 1:], (0, 1), value=self.boundary_id)

    def logits_under(self, inputs: Tensor, reading: Reading) -> Tensor:
        logits: Tensor = self(inputs) if reading is Reading.CAUSAL else self.mirrored(inputs)
        return logits

    def nll(self, tokens: Tensor, reading: Reading = Reading.CAUSAL) -> Tensor:
        """The terms of Eq. 1, negated: nats for each token, and zero for padding.

        Eq. 1 skips the first token. A boundary token gives it a context, so that both directions
        score the same symbols. The mirrored readings take windows without padding.
        """
        return surprisals(self.logits_under(self.inputs_for(tokens, reading), reading), tokens)

    def mean_nll(self, tokens: Tensor, compiled: bool = False) -> Tensor:
        """For training. Padding counts in it, so that a byte weighs the same in both directions."""
        return self.nll(tokens).mean()

    def mean_and_each_nll(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """`mean_nll` to the last digit, and `nll`, from one pass."""
        each = self.nll(tokens)
        return each.mean(), each

    def features(self, tokens: Tensor) -> Tensor:
        """What the head sees when it predicts each token."""
        raise StudyError(
            f"The objective reads `features`, which {self.shape.family} does not offer. Use "
            "another objective or family."
        )

    def with_state(self, state: State) -> Self:
        """A new model of the same shape, holding a copy of `state`."""
        model = copy.deepcopy(self)
        model.load_state_dict(state)
        return model


def device_of(model: nn.Module) -> torch.device:
    return next(model.parameters()).device


@contextmanager
def in_mode(model: nn.Module, training: bool) -> Iterator[None]:
    """With dropout and its like on or off."""
    before = model.training
    model.train(training)
    try:
        yield
    finally:
        model.train(before)
