"""The true values of what the estimators estimate, where a source gives them."""

import math

from reversal_invariance.corpus.synthetic.process import Process


def _difference(longer: float | None, shorter: float | None) -> float | None:
    if longer is None or shorter is None:
        return None
    return longer if math.isinf(longer) else longer - shorter


def true_divergence(process: Process | None, estimator: str, order: int) -> float | None:
    """The true value of what an estimator estimates at this order."""
    if process is None or (block := process.block_divergence(order)) is None:
        return None
    if estimator == "plug-in":
        return _difference(block, process.block_divergence(order - 1))
    return block / (order - 1)


def true_entropy(process: Process | None, order: int) -> float | None:
    if process is None:
        return None
    shorter = process.block_entropy(order - 1) if order > 1 else 0.0
    return _difference(process.block_entropy(order), shorter)
