"""The verdict rule for the paper's prediction about training."""

from collections import Counter

from reversal_invariance.analysis.claims.finding import NOT_RUN, Finding
from reversal_invariance.analysis.tables import Tables


def learning_curves(tables: Tables) -> Finding:
    """One cell with a difference refutes the claim. It holds only if every cell is equivalent."""
    gaps = tables["gaps"]
    if gaps.is_empty():
        return NOT_RUN
    counts = Counter(gaps["verdict"])
    evidence = f"Of {len(gaps)} cells: " + ", ".join(f"{n} {v}" for v, n in counts.most_common())
    if means := gaps["gap_pct"].drop_nulls().to_list():
        evidence += f". Mean gaps run from {min(means):+.2f}% to {max(means):+.2f}%"
    if counts["forward easier"] or counts["reversed easier"]:
        return Finding("fails", f"{evidence}.")
    return Finding("holds" if counts["equivalent"] == len(gaps) else "inconclusive", f"{evidence}.")
