"""Lets a model write."""

import torch
import torch.nn.functional as F
from torch import Tensor

from reversal_invariance.models.network import Network, device_of


@torch.no_grad()
def decode(
    model: Network,
    prompts: Tensor,
    count: int,
    temperature: float = 0,
    generator: torch.Generator | None = None,
) -> Tensor:
    """The next `count` tokens after each prompt, each chosen given the earlier ones.

    At temperature zero the likeliest is taken. Past the context, the oldest tokens drop out.
    """
    tokens = prompts.to(device_of(model))
    for _ in range(count):
        recent = tokens[:, 1 - model.shape.context :]
        logits = model(F.pad(recent, (1, 0), value=model.boundary_id))[:, -1]
        if temperature:
            chosen = (logits / temperature).softmax(dim=1).multinomial(1, generator=generator)
        else:
            chosen = logits.argmax(dim=1, keepdim=True)
        tokens = torch.cat([tokens, chosen], dim=1)
    return tokens[:, prompts.shape[1] :].cpu()
