"""The time-reversal divergence of a user's own sequence."""

from collections.abc import Hashable, Iterable

import polars as pl

from reversal_invariance.measurement.information.measure import measure
from reversal_invariance.measurement.information.symbols import numbered
from reversal_invariance.verdicts.tables import table_of

_FEWEST_SYMBOLS = 200
_HIGHEST_ORDER = 12


def estimate_divergence(
    sequence: Iterable[Hashable], order: int = 2, alpha: float = 0.05
) -> pl.DataFrame:
    """A of Eq. 11 in nats per symbol, from k-grams of up to `order`, beside its shuffled null."""
    if not 2 <= order <= _HIGHEST_ORDER or not 0 < alpha < 1:
        raise ValueError(
            f"The order must be from 2 to {_HIGHEST_ORDER}, and alpha between 0 and 1."
        )
    stream = numbered([sequence])
    if len(stream.symbols) <= _FEWEST_SYMBOLS:
        raise ValueError(f"An estimate needs {_FEWEST_SYMBOLS} symbols or more.")
    rows = measure(stream, order, alpha)["divergence"]
    kept = ("estimator", "order", "nats", "ci_low", "ci_high", "reliable", "unseen_mass")
    return table_of("divergence", rows).select(kept)
