"""Reverses windows of tokens by token, word or sentence."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from reversal_invariance.tokenization.windows import PADDING, Windows


class Reverser(nn.Module):
    """An involution. A window's first and last word or sentence may be cut short, and stay put."""

    ends: Tensor
    starts: Tensor

    def __init__(self, windows: Windows, unit: str, direction: str = "forward") -> None:
        super().__init__()
        self._by_token = unit == "token"
        flags = np.zeros((2, windows.vocab_size), dtype=bool)
        for row, ids in zip(flags, windows.edges.get(unit, ()), strict=False):
            row[ids] = True
        if direction == "reversed":
            flags[:, windows.permutation] = flags[::-1].copy()
        for name, row in zip(("ends", "starts"), flags, strict=True):
            self.register_buffer(name, torch.tensor(row), persistent=False)

    def forward(self, tokens: Tensor) -> Tensor:
        real = tokens != PADDING
        if self._by_token:
            last = real.sum(dim=1, keepdim=True) + 1
            unit = torch.where(real, real.cumsum(dim=1), last)
        else:
            cuts = self.ends[tokens[:, :-1]] & self.starts[tokens[:, 1:]] & real[:, 1:]
            unit = F.pad(cuts.cumsum(dim=1), (1, 0))
            last = unit[:, -1:]
        place = torch.where((unit == 0) | (unit == last), unit, last - unit)
        return tokens.gather(1, place.argsort(dim=1, stable=True))
