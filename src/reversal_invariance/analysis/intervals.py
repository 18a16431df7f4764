"""Confidence intervals for a mean of independent replicates."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from reversal_invariance.storage import Record


def t_interval(replicates: ArrayLike, alpha: float) -> Record:
    """`ci_low` and `ci_high`. Values that agree to the last digit are no replicates."""
    values = np.asarray(replicates, dtype=float)
    if len(set(values)) < 2:
        return {}
    low, high = stats.t.interval(1 - alpha, len(values) - 1, values.mean(), stats.sem(values))
    return {"ci_low": float(low), "ci_high": float(high)}
