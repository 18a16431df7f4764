"""Position schemes. Each one also says how its weights change when the sequence is mirrored."""

import torch
from torch import Tensor, nn

from reversal_invariance.models.network import State
from reversal_invariance.models.settings import GPT2_STD, Architecture

ROTARY_BASE = 10_000
_TABLE = "positions.table"


def _angles(context: int, width: int) -> Tensor:
    # Kept in float64, or the checks would measure the rounding of this table.
    frequencies = ROTARY_BASE ** -(torch.arange(0, width, 2, dtype=torch.float64) / width)
    return torch.outer(torch.arange(context, dtype=torch.float64), frequencies)


class Positions(nn.Module):
    """No position information. The other schemes override the hooks they need."""

    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.shape = shape

    def add_to(self, embeddings: Tensor, right_aligned: bool) -> Tensor:
        return embeddings

    def rotate(self, qkv: Tensor) -> Tensor:
        """Acts on queries, keys and values, shaped batch × position × 3 × head × coordinate."""
        return qkv

    def bias(self, length: int) -> Tensor | None:
        """Added to attention scores, shaped head × query × key."""
        return None

    def mirror_as_written(self, state: State) -> State:
        """The tensors that Remark 4.4 changes."""
        return {}

    def mirror(self, state: State) -> State:
        """The tensors that have to change."""
        return self.mirror_as_written(state)


class _Absolute(Positions):
    table: Tensor

    def add_to(self, embeddings: Tensor, right_aligned: bool) -> Tensor:
        length = embeddings.shape[1]
        return embeddings + (self.table[-length:] if right_aligned else self.table[:length])

    def mirror_as_written(self, state: State) -> State:
        """P'(j) = P(m_max − 1 − j)."""
        return {_TABLE: state[_TABLE].flip(0)}


class Learned(_Absolute):
    def __init__(self, shape: Architecture) -> None:
        super().__init__(shape)
        std = GPT2_STD if shape.recipe == "gpt2" else 0.1
        self.table = nn.Parameter(std * torch.randn(shape.context, shape.width))


class Sinusoidal(_Absolute):
    def __init__(self, shape: Architecture) -> None:
        super().__init__(shape)
        angles = _angles(shape.context, shape.width)
        self.register_buffer("table", torch.cat([angles.sin(), angles.cos()], dim=1).float())


class Rotary(Positions):
    """Turns neighbouring coordinates as one complex number."""

    turns: Tensor

    def __init__(self, shape: Architecture) -> None:
        super().__init__(shape)
        # Values turn by an angle of zero, so that one multiplication serves all three.
        turned = torch.tensor([1, 1, 0])[:, None, None].expand(3, shape.heads, 1)
        angles = _angles(shape.context, shape.head_width)[:, None, None] * turned
        turns = torch.stack([angles.cos(), angles.sin()], dim=-1)
        self.register_buffer("turns", turns, persistent=False)

    def rotate(self, qkv: Tensor) -> Tensor:
        # There is no complex bfloat16.
        precision = torch.promote_types(qkv.dtype, torch.float32)
        pairs = qkv.to(precision).unflatten(-1, (-1, 2))
        turns = self.turns[: qkv.shape[1]].to(precision)
        if torch.compiler.is_compiling():  # The compiler fuses only real arithmetic.
            cos, sin = turns.split(1, dim=-1)
            turned = pairs * cos + pairs.flip(-1) * torch.cat([-sin, sin], dim=-1)
        else:
            turned = torch.view_as_real(torch.view_as_complex(pairs) * torch.view_as_complex(turns))
        return turned.flatten(-2).to(qkv.dtype)

    def mirror(self, state: State) -> State:
        """Mirroring negates every angle. Reflecting each pair of Q and K negates it back."""
        changed = {name: state[name].clone() for name in state if ".qkv." in name}
        for tensor in changed.values():
            tensor[1 : 2 * self.shape.width : 2] *= -1
        return changed


def _slopes(heads: int) -> Tensor:
    return 2 ** (-8 * torch.arange(1, heads + 1, dtype=torch.float64) / heads)


class Alibi(Positions):
    """A fixed penalty on distance, which mirroring leaves alone."""

    slopes: Tensor

    def __init__(self, shape: Architecture) -> None:
        super().__init__(shape)
        self.register_buffer("slopes", _slopes(shape.heads), persistent=False)

    def bias(self, length: int) -> Tensor:
        index = torch.arange(length, device=self.slopes.device)
        return -self.slopes[:, None, None] * (index[:, None] - index).abs()


class Relative(Positions):
    """A learned bias for each head and signed offset (query minus key), shared by the layers."""

    def __init__(self, shape: Architecture) -> None:
        super().__init__(shape)
        self.table = nn.Parameter(torch.zeros(shape.heads, 2 * shape.context - 1))

    def bias(self, length: int) -> Tensor:
        # Sliding windows, since the gradient of an indexed read is slow.
        zero = self.shape.context - 1
        return self.table[:, zero - length + 1 : zero + length].unfold(1, length, 1).flip(2)

    def mirror(self, state: State) -> State:
        return {_TABLE: state[_TABLE].flip(1)}
