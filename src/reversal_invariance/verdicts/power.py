"""What a cell could have shown, given the spread of its seeds and of its test text."""

import bisect
import math

import numpy as np
from scipy.optimize import brentq
from scipy.special import gammaincinv, ndtr

from reversal_invariance.measurement.intervals import Estimate, t_critical

POWER = 0.8
MAX_SEEDS = 1_000_000


def _sample_sds(df: float) -> np.typing.NDArray[np.float64]:
    """Equally likely values of an estimated SD, when the true one is 1."""
    quantiles = (np.arange(1000) + 0.5) / 1000
    chi_squared = 2 * gammaincinv(df / 2, quantiles)
    return np.asarray(np.sqrt(chi_squared) / math.sqrt(df))


def detectable_gap(se: float, df: float, alpha: float) -> float:
    """The smallest true gap that the two-sided t test finds four times in five."""
    thresholds = t_critical(alpha / 2, df) * _sample_sds(df)

    def shortfall(shift: float) -> float:
        return float(POWER - ndtr(shift - thresholds).mean())

    return float(brentq(shortfall, 0, thresholds[-1] + 10)) * se


def seeds_for_margin(
    sd: float, text: Estimate, margin: float, alpha: float, fewest: int
) -> int | None:
    """The fewest seeds that show a true gap of zero to be equivalent four times in five.

    None if the error that comes from the test `text` is too large for any number.
    """

    def enough(seeds: int) -> bool:
        _, se, df = Estimate(0, sd / math.sqrt(seeds), seeds - 1).with_error_of(text)
        room = margin / se - t_critical(alpha, df) * _sample_sds(df)
        return bool((2 * ndtr(room.clip(0)) - 1).mean() >= POWER)

    most = fewest
    while not enough(most):
        if (most := 4 * most) > MAX_SEEDS:
            return None
    return fewest + bisect.bisect_left(range(fewest, most), True, key=enough)
