"""Next-token NLL from logits, and a form for training that never holds all the logits."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from reversal_invariance.windows.files import PADDING

_LOGITS_AT_ONCE = 1 << 21
_MIN_ROWS = 128


def surprisals(logits: Tensor, tokens: Tensor) -> Tensor:
    losses = F.cross_entropy(
        logits.flatten(0, 1), tokens.flatten(), ignore_index=PADDING, reduction="none"
    )
    return losses.view_as(tokens)


class _ChunkedSum(torch.autograd.Function):
    """Takes the gradients along with the loss, a few rows at a time, while they are in cache."""

    @staticmethod
    def forward(ctx: Any, features: Tensor, head: Tensor, tokens: Tensor) -> Tensor:
        rows = max(_MIN_ROWS, _LOGITS_AT_ONCE // len(head))
        by_feature, by_head = torch.empty_like(features), torch.zeros_like(head)
        total = features.new_zeros(())
        chunks = (tensor.split(rows) for tensor in (features, tokens[:, None], by_feature))
        for x, targets, gradient in zip(*chunks, strict=True):
            scored, targets = targets != PADDING, targets.clamp(min=0)
            errors = (x @ head.T).softmax(dim=1)
            chances = errors.gather(1, targets)
            total -= torch.xlogy(scored, chances).sum()
            errors.scatter_(1, targets, chances - 1)
            torch.mul(errors @ head, scored, out=gradient)
            by_head.addmm_(errors.T, x * scored)
        ctx.save_for_backward(by_feature, by_head)
        return total

    @staticmethod
    def backward(ctx: Any, scale: Tensor) -> tuple[Tensor, Tensor, None]:
        by_feature, by_head = ctx.saved_tensors
        return scale * by_feature, scale * by_head, None


def chunked_mean(features: Tensor, head: Tensor, tokens: Tensor) -> Tensor:
    """`surprisals(features @ head.T, tokens).mean()`, in much less time and memory on a CPU."""
    total: Tensor = _ChunkedSum.apply(features.flatten(0, 1), head, tokens.flatten())
    return total / tokens.numel()
