"""The verdict rule for the paper's prediction about training."""

from collections import Counter

import polars as pl

from reversal_invariance.analysis.claims.finding import NOT_RUN, Finding
from reversal_invariance.analysis.tables import Tables
from reversal_invariance.tokenization.settings import STABLE_PAIRINGS


def learning_curves(tables: Tables) -> Finding:
    """Both verdicts are about the margin, so that more seeds cannot turn one into the other."""
    if tables["gaps"].is_empty():
        return NOT_RUN
    gaps = tables["gaps"].filter(pl.col("pairing").is_in(STABLE_PAIRINGS))
    if gaps.is_empty():
        return Finding("inconclusive", "No cell uses a pairing that guarantees Eq. 3.")
    counts = Counter(gaps["verdict"])
    beyond = gaps["beyond_margin"].sum()
    evidence = (
        f"Of {len(gaps)} cells that obey Eq. 3: "
        + ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())
        + f"; {beyond} shown to lie beyond the margin."
    )
    if means := gaps["gap_pct"].drop_nulls().to_list():
        evidence += f" Mean gaps run from {min(means):+.2f}% to {max(means):+.2f}%."
    if beyond:
        return Finding("fails", evidence)
    return Finding("holds" if counts["equivalent"] == len(gaps) else "inconclusive", evidence)
