"""What a cell could have shown, given the spread of its seeds."""

import bisect
import math

import numpy as np
from scipy import optimize, stats

POWER = 0.8
MAX_SEEDS = 1_000_000


def _sample_sds(seeds: int) -> np.typing.NDArray[np.float64]:
    """Equally likely values of the sample SD, when the true SD is 1."""
    quantiles = (np.arange(1000) + 0.5) / 1000
    return np.asarray(stats.chi.ppf(quantiles, seeds - 1) / math.sqrt(seeds - 1))


def detectable_gap(sd: float, seeds: int, alpha: float) -> float:
    """The smallest true gap that the two-sided t test finds four times in five."""
    thresholds = stats.t.isf(alpha / 2, seeds - 1) * _sample_sds(seeds)

    def shortfall(shift: float) -> float:
        return float(POWER - stats.norm.cdf(shift - thresholds).mean())

    return float(optimize.brentq(shortfall, 0, thresholds[-1] + 10)) * sd / math.sqrt(seeds)


def seeds_for_margin(sd: float, margin: float, alpha: float, fewest: int) -> int:
    """The fewest seeds that show a true gap of zero to be equivalent four times in five."""

    def enough(seeds: int) -> bool:
        room = margin / sd * math.sqrt(seeds) - stats.t.isf(alpha, seeds - 1) * _sample_sds(seeds)
        return bool((2 * stats.norm.cdf(room.clip(0)) - 1).mean() >= POWER)

    return fewest + bisect.bisect_left(range(fewest, MAX_SEEDS), True, key=enough)
