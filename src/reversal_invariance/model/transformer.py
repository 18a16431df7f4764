"""A decoder-only transformer that can also run with its mask reversed."""

from enum import Enum

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from reversal_invariance.model.blocks import GPT2_STD, Block, layer_norm
from reversal_invariance.model.positions import SCHEMES, State
from reversal_invariance.model.settings import Architecture
from reversal_invariance.tokenization.windows import PADDING


class Reading(Enum):
    """Which way attention looks, and where a short window sits among the absolute positions."""

    CAUSAL = "looks left"
    MIRRORED = "looks right, and ends at the last position"
    MIRRORED_AS_WRITTEN = "looks right, and starts at the first position"


class Transformer(nn.Module):
    """`vocab_size` counts the boundary token, which is the last id."""

    def __init__(self, shape: Architecture, vocab_size: int) -> None:
        super().__init__()
        self.shape = shape
        self.vocab_size = vocab_size
        std = GPT2_STD if shape.recipe == "gpt2" else 0.3
        self.embedding = nn.Parameter(std * torch.randn(vocab_size, shape.width))
        self.blocks = nn.ModuleList(Block(shape) for _ in range(shape.layers))
        self.norm = layer_norm(shape)
        self.head = None if shape.tied else nn.Parameter(torch.zeros(vocab_size, shape.width))
        # Last, so that a seed gives every scheme the same weights elsewhere.
        self.positions = SCHEMES[shape.positions](shape)

    def _mask(self, x: Tensor, reading: Reading) -> Tensor | None:
        length = x.shape[1]
        bias = self.positions.bias(length)
        if bias is None and reading is Reading.CAUSAL:
            return None
        hidden = x.new_full((1, 1, length, length), -torch.inf)
        hidden = hidden.triu(1) if reading is Reading.CAUSAL else hidden.tril(-1)
        return hidden if bias is None else hidden + bias.to(x.dtype)

    def forward(self, inputs: Tensor, reading: Reading = Reading.CAUSAL) -> Tensor:
        x = self.positions.add_to(F.embedding(inputs, self.embedding), reading is Reading.MIRRORED)
        mask = self._mask(x, reading)
        for block in self.blocks:
            x = block(x, self.positions, mask)
        return F.linear(self.norm(x), self.embedding if self.head is None else self.head)

    def nll(self, tokens: Tensor, reading: Reading = Reading.CAUSAL) -> Tensor:
        """The terms of Eq. 1, negated: nats for each token, and zero for padding.

        Eq. 1 skips the first token. A boundary token gives it a context, so that both directions
        score the same symbols. The mirrored readings take windows without padding.
        """
        boundary = torch.full_like(tokens[:, :1], self.vocab_size - 1)
        if reading is Reading.CAUSAL:
            inputs = torch.cat([boundary, tokens[:, :-1].clamp(min=0)], dim=1)
        else:
            inputs = torch.cat([tokens[:, 1:], boundary], dim=1)
        logits = self(inputs, reading).flatten(0, 1)
        losses = F.cross_entropy(logits, tokens.flatten(), ignore_index=PADDING, reduction="none")
        return losses.view_as(tokens)

    def with_state(self, state: State) -> "Transformer":
        """A new model of the same shape, holding a copy of `state`."""
        model = Transformer(self.shape, self.vocab_size).to(self.embedding.device)
        model.load_state_dict({name: value.clone() for name, value in state.items()}, assign=True)
        return model
