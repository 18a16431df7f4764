"""Verdict rules for the formal claims of the paper's section 4."""

import math

import polars as pl

from reversal_invariance.analysis.claims.finding import NOT_RUN, Finding
from reversal_invariance.analysis.settings import BROKEN, EXACT
from reversal_invariance.analysis.tables import Tables
from reversal_invariance.model.settings import POSITIONS


def _identity(tables: Tables, check: str, column: str = "residual") -> Finding:
    """An identity holds if it is exact in every scheme, and a wrong map breaks it everywhere."""
    rows, wrong = (tables["invariance"].filter(check=name) for name in (check, f"{check}-control"))
    if rows.is_empty() or wrong.is_empty():
        return NOT_RUN
    # A result that is not finite is neither exact nor a working control.
    residual = max(rows[column].abs().fill_null(math.inf))
    control = min(wrong[column].abs().fill_null(0))
    measure = "residual" if column == "residual" else "difference in mean loss"
    evidence = (
        f"Largest {measure} {residual:.2g} nats per token in {len(rows)} checks; "
        f"a wrong map gives at least {control:.2g}."
    )
    if BROKEN < residual < math.inf:
        return Finding("fails", evidence)
    if unchecked := sorted(set(POSITIONS) - set(rows["positions"])):
        return Finding("inconclusive", f"{evidence} Not checked: {', '.join(unchecked)}.")
    return Finding("holds" if residual <= EXACT and control > BROKEN else "inconclusive", evidence)


def permutation_equivariance(tables: Tables) -> Finding:
    return _identity(tables, "permutation")


def invariance_mirrored(tables: Tables) -> Finding:
    return _identity(tables, "mirrored")


def invariance_causal(tables: Tables) -> Finding:
    # Eq. 7 is about the mean loss, so a difference in single windows would not refute it.
    return _identity(tables, "causal", "loss_difference")


def positions(tables: Tables) -> Finding:
    finding = _identity(tables, "mirrored-as-written")
    broken = tables["invariance"].filter(pl.col("residual") > BROKEN, check="mirrored-as-written")
    if broken.is_empty():
        return finding
    at_full_length = set(broken.filter(pl.col("length") == pl.col("context"))["positions"])
    groups = {
        "Wrong at full length": at_full_length,
        "Wrong only for short windows that start at position 0": set(broken["positions"])
        - at_full_length,
    }
    notes = [f"{what}: {', '.join(sorted(names))}." for what, names in groups.items() if names]
    return finding._replace(evidence=" ".join([*notes, finding.evidence]))


def tokenizer_stability(tables: Tables) -> Finding:
    """The exact pair is built to satisfy Eq. 3, so only separately trained pairs count."""
    trained = tables["tokenizers"].filter(pl.col("pairing").is_in(["standard", "symmetric"]))
    if trained.is_empty():
        return NOT_RUN
    evidence = "; ".join(
        f"{row['corpus']}, {row['pairing']}: {round(row['documents_stable'] * row['documents'])} "
        f"of {row['documents']} documents and {row['tokens_stable']:.2%} of tokens"
        for row in trained.to_dicts()
    )
    stable = (trained["documents_stable"] == 1).all()
    return Finding("holds" if stable else "fails", f"Held-out text that obeys Eq. 3. {evidence}.")
