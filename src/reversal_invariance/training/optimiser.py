"""Muon for the blocks' matrices and Adam for the tables, as one optimiser."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.optim.adam import adam

_MOMENTUM = 0.85
# The quintic of Jordan et al., "Muon: An optimizer for hidden layers in neural networks" (2024).
_QUINTIC = (3.4445, -4.7750, 2.0315)


def orthogonalise(matrices: Tensor) -> Tensor:
    """Push the singular values of a stack of wide matrices towards 1, by Newton-Schulz steps."""
    a, b, c = _QUINTIC
    x = matrices / (torch.linalg.matrix_norm(matrices, keepdim=True) + 1e-7)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x


class MuonAdam(torch.optim.Optimizer):
    """torch's own Muon works in bfloat16, which is slow on most CPUs and too coarse to verify."""

    def __init__(self, groups: list[dict[str, Any]]) -> None:
        super().__init__(groups, {"muon": False})

    def _memory(self, weight: Tensor, name: str) -> Tensor:
        state: dict[str, Tensor] = self.state[weight]
        if name not in state:
            zeros = torch.zeros((), device=weight.device) if name == "step" else None
            state[name] = torch.zeros_like(weight) if zeros is None else zeros
        return state[name]

    def _muon(self, weights: list[Tensor], rate: float) -> None:
        stacks: dict[torch.Size, list[tuple[Tensor, Tensor, float]]] = defaultdict(list)
        for weight in weights:
            assert weight.grad is not None
            momentum = self._memory(weight, "momentum").lerp_(weight.grad, 1 - _MOMENTUM)
            update = weight.grad.lerp(momentum, _MOMENTUM)
            rows, columns = weight.shape
            if rows == 3 * columns:  # Q, K and V are three maps that share one tensor.
                for part, change in zip(weight.chunk(3), update.chunk(3), strict=True):
                    stacks[part.shape].append((part, change, 1.0))
            elif rows > columns:
                stacks[weight.T.shape].append((weight.T, update.T, (rows / columns) ** 0.5))
            else:
                stacks[weight.shape].append((weight, update, 1.0))
        for stack in stacks.values():
            changes = orthogonalise(torch.stack([change for _, change, _ in stack]))
            for (part, _, gain), change in zip(stack, changes, strict=True):
                part.sub_(change, alpha=rate * gain)

    def _adam(self, weights: list[Tensor], rate: float) -> None:
        means, squares, steps = (
            [self._memory(weight, name) for weight in weights]
            for name in ("mean", "square", "step")
        )
        gradients = [weight.grad for weight in weights if weight.grad is not None]
        adam(
            weights, gradients, means, squares, [], steps, fused=True, amsgrad=False,
            beta1=0.8, beta2=0.95, lr=rate, weight_decay=0.0, eps=1e-10, maximize=False,
        )  # fmt: skip

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = closure() if closure else None
        with torch.no_grad():
            for group in self.param_groups:
                (self._muon if group["muon"] else self._adam)(group["params"], group["lr"])
        return loss
