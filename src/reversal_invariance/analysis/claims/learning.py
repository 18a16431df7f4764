"""The verdict rule for the paper's prediction about training."""

from collections import Counter

import polars as pl

from reversal_invariance.analysis.claims.finding import NOT_RUN, Finding
from reversal_invariance.analysis.settings import Statistics
from reversal_invariance.analysis.tables import Tables, on_text
from reversal_invariance.layout import CELL
from reversal_invariance.tokenization.settings import STABLE_PAIRINGS


def learning_curves(tables: Tables, statistics: Statistics) -> Finding:
    """Both verdicts are about the margin, so that more seeds cannot turn one into the other."""
    if on_text(tables, "gaps").is_empty():
        return NOT_RUN
    gaps = on_text(tables, "gaps").filter(pl.col("pairing").is_in(STABLE_PAIRINGS))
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
    margin = statistics.margin_pct
    apart = tables["bands"].filter((pl.col("ci_low") > margin) | (pl.col("ci_high") < -margin))
    if len(apart.join(gaps, on=list(CELL), how="semi")):
        return Finding("inconclusive", f"{evidence} A band leaves the margin during training.")
    return Finding("holds" if counts["equivalent"] == len(gaps) else "inconclusive", evidence)
