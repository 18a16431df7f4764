"""Reverses windows of tokens by token, word or sentence."""

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor, nn

from reversal_invariance.windows.files import PADDING, Windows, spread

_ABBREVIATION_TOKENS = 3
_MOST_CANDIDATES = 65_536


def _may_abbreviate(windows: Windows, tokens: NDArray[np.int64]) -> NDArray[np.bool_]:
    """A swap at the full stop of `Mr.` or `U.S.` would be given away by the next word."""
    stops, capitals = (np.isin(tokens, ids) for ids in windows.edges["abbreviation"])
    near = [
        np.pad(capitals, [(0, 0), (n, 0)])[:, : tokens.shape[1]]
        for n in range(_ABBREVIATION_TOKENS + 1)
    ]
    return np.asarray((stops & np.any(near, axis=0)).any(axis=1))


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


def with_units_swapped(
    windows: Windows, unit: str, limit: int
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """At most `limit` test windows that reversal by `unit` changes, and what it makes of them."""
    tokens = windows.sample("test", "forward", _MOST_CANDIDATES)
    swapped = Reverser(windows, unit)(torch.tensor(tokens)).numpy()
    usable = (swapped != tokens).any(axis=1)
    if unit == "sentence":
        usable &= ~_may_abbreviate(windows, tokens)
    chosen = np.flatnonzero(usable)[spread(int(usable.sum()), limit)]
    return tokens[chosen], swapped[chosen]
