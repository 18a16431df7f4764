"""Means with their standard errors, and the t intervals and tests that follow."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit  # scipy.stats takes a second longer to import

from reversal_invariance.store.files import Record


def t_critical(tail: float, df: float) -> float:
    """The value that Student's t exceeds with the probability `tail`."""
    return -float(stdtrit(df, tail))


class Estimate(NamedTuple):
    value: float
    se: float
    df: float

    @classmethod
    def of_mean(cls, replicates: ArrayLike) -> "Estimate":
        """One replicate leaves the error unknown."""
        values = np.asarray(replicates, dtype=float)
        se = float(values.std(ddof=1)) / len(values) ** 0.5 if len(values) > 1 else math.nan
        se = 0.0 if len(values) > 1 and values.min() == values.max() else se
        return cls(float(values.mean()), se, len(values) - 1)

    @classmethod
    def of_seeds_and_blocks(cls, table: ArrayLike) -> "Estimate":
        """For a table of seeds by blocks of test text, where both are a sample.

        The noise of single entries counts in both terms, which errs on the wide side.
        """
        seeds, blocks = (cls.of_mean(np.mean(np.asarray(table), axis=axis)) for axis in (1, 0))
        return seeds.with_error_of(blocks)

    def with_error_of(self, other: "Estimate") -> "Estimate":
        """With a further, independent source of error.

        The smaller degrees of freedom keep the error rate whatever the two variances are.
        Satterthwaite's would let a 5% test on three seeds err up to 7% of the time.
        """
        return Estimate(self.value, math.hypot(self.se, other.se), min(self.df, other.df))

    def minus(self, other: "Estimate") -> "Estimate":
        """The difference of independent estimates, with Satterthwaite's degrees of freedom."""
        variance = self.se**2 + other.se**2
        if not variance > 0:
            return Estimate(self.value - other.value, variance, 0)
        df = variance**2 / (self.se**4 / self.df + other.se**4 / other.df)
        return Estimate(self.value - other.value, math.sqrt(variance), df)

    def interval(self, alpha: float) -> Record:
        """`ci_low` and `ci_high`. Values that agree to the last digit are no replicates."""
        if not self.se > 0:
            return {}
        half = t_critical(alpha / 2, self.df) * self.se
        return {"ci_low": self.value - half, "ci_high": self.value + half}

    def columns(self, name: str, alpha: float) -> Record:
        interval = self.interval(alpha)
        return {name: self.value} | interval | ({"se": self.se, "df": self.df} if interval else {})

    def p_above(self, bound: float) -> float:
        """The p-value of a one-sided t test that the true value exceeds `bound`."""
        return float(stdtr(self.df, (bound - self.value) / self.se)) if self.se > 0 else 1.0

    def p_below(self, bound: float) -> float:
        return self._replace(value=-self.value).p_above(-bound)
