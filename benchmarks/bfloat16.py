"""A CPU step that multiplies in bfloat16, as on a GPU, against one in float32.

It needs a processor with `avx512_bf16` or `amx_bf16`. The head and the loss stay in float32.
"""

import statistics
from unittest import mock

import torch
from torch import Tensor

from reversal_invariance.models import loss, transformer
from reversal_invariance.models.settings import Architecture
from reversal_invariance.training import module, optimiser
from reversal_invariance.training.pace import seconds_per_step

_ROUNDS, _STEPS, _VOCAB_SIZE, _BATCH_SIZE = 7, 20, 513, 16


def precise_loss(features: Tensor, head: Tensor, tokens: Tensor) -> Tensor:
    with torch.autocast("cpu", enabled=False):
        return loss.chunked_mean(features.float(), head, tokens)


def ratio(shape: Architecture) -> float:
    plain = seconds_per_step(shape, _VOCAB_SIZE, _BATCH_SIZE, _STEPS)
    with (
        mock.patch.object(module, "uses_bfloat16", return_value=True),
        mock.patch.object(optimiser, "uses_bfloat16", return_value=True),
        mock.patch.object(transformer, "chunked_mean", precise_loss),
    ):
        return seconds_per_step(shape, _VOCAB_SIZE, _BATCH_SIZE, _STEPS) / plain


if __name__ == "__main__":
    for size in ((1, 32, 2), (2, 64, 2), (4, 128, 4)):
        shape = Architecture(*size, "rotary", 64, recipe="shift")
        ratios = [ratio(shape) for _ in range(_ROUNDS)]
        found = f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
        print(f"{shape.layers}×{shape.width}: {found} of the time in float32", flush=True)
