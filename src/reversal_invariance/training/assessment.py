"""A trained model's test loss, in the detail that later intervals need."""

import numpy as np
from numpy.typing import NDArray

from reversal_invariance.model.scoring import bits_per_byte, token_losses
from reversal_invariance.model.transformer import Transformer
from reversal_invariance.storage import Record
from reversal_invariance.tokenization.windows import PADDING, Windows, by_block_and_band


def _flipped(tokens: NDArray[np.int64]) -> NDArray[np.int64]:
    """rev of each window, with its padding still at the end."""
    source = (tokens != PADDING).sum(axis=1, keepdims=True) - 1 - np.arange(tokens.shape[1])
    return np.take_along_axis(tokens, source % tokens.shape[1], axis=1)


def assess(model: Transformer, windows: Windows, direction: str, limit: int) -> Record:
    """Nothing, if the loss is not finite."""
    tokens = windows.sample("test", direction, limit)
    losses, widths = token_losses(model, tokens), windows.widths_of(tokens, direction)
    loss = bits_per_byte(losses, int(widths.sum()))
    if loss is None:
        return {}
    terms = {"nats": losses, "bytes": widths}
    if direction == "forward":
        # log p(x) − log p(rev x) grows by A with each token after the first.
        terms["log_ratio"] = token_losses(model, _flipped(tokens)) - losses
        terms["transitions"] = (tokens != PADDING) & (np.arange(tokens.shape[1]) > 0)
    sums = {name: by_block_and_band(values).tolist() for name, values in terms.items()}
    return {"bits_per_byte": loss, "sums": sums}
