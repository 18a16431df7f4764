"""The gap between the directions, and its verdict. The seed is the unit of replication."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import stats
from statsmodels.stats.multitest import multipletests

from reversal_invariance.analysis.intervals import t_interval
from reversal_invariance.analysis.settings import Statistics
from reversal_invariance.analysis.tables import table_of
from reversal_invariance.layout import CELL
from reversal_invariance.storage import Record

# Two seeds give an interval, but one degree of freedom is too little to rest a verdict on.
MIN_SEEDS = 3


class _Evidence(NamedTuple):
    columns: Record
    p_difference: float = 1.0
    p_equivalence: float = 1.0
    p_beyond: float = 1.0


def holm(p_values: Sequence[float]) -> list[float]:
    corrected: list[float] = multipletests(p_values, method="holm")[1].tolist()
    return corrected


def paired_gaps(losses: pl.DataFrame, *keys: str) -> pl.DataFrame:
    """100 × (reversed / forward − 1) for each cell, seed and further key."""
    loss, direction = pl.col("bits_per_byte"), pl.col("direction")
    forward, backward = (loss.filter(direction == name).first() for name in ("forward", "reversed"))
    pairs = losses.group_by(*CELL, "seed", *keys, maintain_order=True)
    return pairs.agg(gap_pct=100 * (backward / forward - 1))


def _weigh(gaps: Sequence[float | None], statistics: Statistics) -> _Evidence:
    values = np.array([gap for gap in gaps if gap is not None])
    margin = statistics.margin_pct
    columns: Record = {
        "seeds": len(values),
        "seeds_lost": len(gaps) - len(values),
        "margin_pct": margin,
        "gap_pct": values.mean() if len(values) else None,
    }
    interval = t_interval(values, statistics.alpha)
    if not interval:
        return _Evidence(columns)
    columns |= interval | {"sd_pct": values.std(ddof=1)}
    # The seeds that survive a divergence are not a random sample.
    if len(values) < MIN_SEEDS or columns["seeds_lost"]:
        return _Evidence(columns)
    above = stats.ttest_1samp(values, -margin, alternative="greater").pvalue
    below = stats.ttest_1samp(values, margin, alternative="less").pvalue
    within = max(above, below)
    # Doubled, since the gap may leave the margin on either side.
    return _Evidence(columns, stats.ttest_1samp(values, 0).pvalue, within, min(1, 2 * (1 - within)))


def judge(cells: Sequence[Sequence[float | None]], statistics: Statistics) -> list[Record]:
    """Each cell's interval and verdict, from its seeds' gaps. None stands for a lost pair."""
    rows, *tests = zip(*(_weigh(gaps, statistics) for gaps in cells), strict=True)
    corrected = (holm(p_values) for p_values in tests)
    for row, difference, equivalence, beyond in zip(rows, *corrected, strict=True):
        if equivalence <= statistics.alpha:
            row["verdict"] = "equivalent"
        elif difference <= statistics.alpha:
            row["verdict"] = "forward easier" if row["gap_pct"] > 0 else "reversed easier"
        else:
            row["verdict"] = "inconclusive"
        row["p_difference"], row["p_equivalence"] = difference, equivalence
        row["beyond_margin"] = beyond <= statistics.alpha
    return list(rows)


def gap_table(runs: pl.DataFrame, statistics: Statistics) -> pl.DataFrame:
    pairs = paired_gaps(runs, "reversal")
    cells = pairs.group_by(*CELL, "reversal", maintain_order=True).agg("gap_pct")
    verdicts = judge(cells["gap_pct"].to_list(), statistics)
    return table_of("gaps", (a | b for a, b in zip(cells.to_dicts(), verdicts, strict=True)))
