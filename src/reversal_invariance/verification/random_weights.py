"""Untrained models in which every weight matters."""

import torch

from reversal_invariance.model.settings import Architecture
from reversal_invariance.model.transformer import Transformer


def random_model(shape: Architecture, vocab_size: int, seed: int) -> Transformer:
    """Training starts some weights at zero, and under those a wrong map would pass."""
    torch.manual_seed(seed)
    model = Transformer(shape, vocab_size).double()
    for name, weight in model.named_parameters():
        lookup = name == "positions.table" or (name == "embedding" and not shape.tied)
        torch.nn.init.normal_(weight, std=1 if lookup else weight.shape[1] ** -0.5)
    return model
