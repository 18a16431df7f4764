"""A trained model's test loss, in the detail that later intervals need."""

import math

import numpy as np
import torch
from numpy.typing import NDArray

from reversal_invariance.measurement.pooling import by_block_and_band
from reversal_invariance.models.network import Network, device_of
from reversal_invariance.models.scoring import bits_per_byte, token_losses
from reversal_invariance.store.files import Record
from reversal_invariance.training.objectives.objective import Objective
from reversal_invariance.training.objectives.units import Reverser
from reversal_invariance.windows.files import PADDING, Windows

_TOKENS_AT_ONCE = 4096


def assess(model: Network, windows: Windows, direction: str, limit: int) -> Record:
    """Nothing, if the loss is not finite."""
    tokens = windows.sample("test", direction, limit)
    losses, widths = token_losses(model, tokens), windows.widths_of(tokens, direction)
    loss = bits_per_byte(losses, int(widths.sum()))
    if loss is None:
        return {}
    terms = {"nats": losses, "bytes": widths}
    if direction == "forward":
        # log p(x) − log p(rev x) grows by A with each token after the first.
        flipped = Reverser(windows, "token")(torch.tensor(tokens)).numpy()
        terms["log_ratio"] = token_losses(model, flipped) - losses
        terms["transitions"] = (tokens != PADDING) & (np.arange(tokens.shape[1]) > 0)
    sums = {name: by_block_and_band(v, windows.block_starts).tolist() for name, v in terms.items()}
    return {"bits_per_byte": loss, "sums": sums}


@torch.no_grad()
def held_out_term(objective: Objective, model: Network, tokens: NDArray[np.int64]) -> float | None:
    size = max(1, _TOKENS_AT_ONCE // tokens.shape[1])
    batches = torch.tensor(tokens).to(device_of(model)).split(size)
    total = sum(len(b) * float(objective.eval().term(model, b, model.nll(b))) for b in batches)
    return total / len(tokens) if math.isfinite(total) else None
