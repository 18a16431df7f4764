"""The transformer block of each recipe."""

import math
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from reversal_invariance.models.positions import Positions
from reversal_invariance.models.settings import GPT2_STD, Architecture


class _SquaredRelu(torch.autograd.Function):
    """Autograd's own version makes twice as many passes over the widest tensor of the model."""

    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        positive = x.relu()
        ctx.save_for_backward(positive)
        return positive * positive

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Tensor:
        (positive,) = ctx.saved_tensors
        return torch.addcmul(gradient.new_zeros(()), gradient, positive, value=2)


def layer_norm(shape: Architecture) -> nn.LayerNorm:
    """Not RMS norm, for which torch has no fused kernel on a CPU."""
    return nn.LayerNorm(shape.width, elementwise_affine=shape.recipe == "gpt2")


def _shifted(x: Tensor, looks_left: bool) -> Tensor:
    """Takes the later half of the channels from the neighbouring token, or zeros at the edge."""
    own, borrowed = x.chunk(2, dim=-1)
    step = 1 if looks_left else -1
    return torch.cat([own, F.pad(borrowed, (0, 0, step, -step))], dim=-1)


class Block(nn.Module):
    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.heads, self.gpt2 = shape.heads, shape.recipe == "gpt2"
        self.shifts = shape.recipe == "shift"
        self.attention_norm, self.mlp_norm = layer_norm(shape), layer_norm(shape)
        self.qkv = nn.Linear(shape.width, 3 * shape.width, bias=self.gpt2)
        self.out = nn.Linear(shape.width, shape.width, bias=self.gpt2)
        self.up = nn.Linear(shape.width, 4 * shape.width, bias=self.gpt2)
        self.down = nn.Linear(4 * shape.width, shape.width, bias=self.gpt2)
        if self.gpt2:
            residual = GPT2_STD / math.sqrt(2 * shape.layers)
            stds = {self.qkv: GPT2_STD, self.up: GPT2_STD, self.out: residual, self.down: residual}
            for layer, std in stds.items():
                nn.init.normal_(layer.weight, std=std)
                nn.init.zeros_(layer.bias)
        else:
            nn.init.zeros_(self.out.weight)
            nn.init.zeros_(self.down.weight)

    def _mixed(self, normed: Tensor, looks_left: bool) -> Tensor:
        return _shifted(normed, looks_left) if self.shifts else normed

    def forward(
        self, x: Tensor, positions: Positions, mask: Tensor | None, looks_left: bool = True
    ) -> Tensor:
        qkv = self.qkv(self._mixed(self.attention_norm(x), looks_left))
        qkv = positions.rotate(qkv.unflatten(-1, (3, self.heads, -1)))
        q, k, v = (part.transpose(1, 2) for part in qkv.unbind(2))
        attended = F.scaled_dot_product_attention(q, k, v, attn_mask=mask, is_causal=mask is None)
        x = x + self.out(attended.transpose(1, 2).flatten(2))
        hidden = self.up(self._mixed(self.mlp_norm(x), looks_left))
        hidden = F.gelu(hidden, approximate="tanh") if self.gpt2 else _SquaredRelu.apply(hidden)
        return x + self.down(hidden)
