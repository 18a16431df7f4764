"""Verdict rules for the formal claims of the paper's section 4."""

import polars as pl

from reversal_invariance.analysis.claims.finding import NOT_RUN, Finding
from reversal_invariance.analysis.settings import BROKEN, EXACT
from reversal_invariance.analysis.tables import Tables


def _values(checks: pl.DataFrame, check: str, column: str = "residual") -> list[float]:
    return checks.filter(pl.col("check") == check)[column].drop_nulls().abs().to_list()


def _identity(tables: Tables, check: str, column: str = "residual") -> Finding:
    """An identity holds if it is exact everywhere and a wrong map breaks it everywhere."""
    checks = tables["invariance"]
    residuals, controls = _values(checks, check, column), _values(checks, f"{check}-control")
    if not residuals or not controls:
        return NOT_RUN
    evidence = (
        f"Largest residual {max(residuals):.2g} nats per token in {len(residuals)} checks; "
        f"a wrong map gives at least {min(controls):.2g}."
    )
    if max(residuals) > BROKEN:
        return Finding("fails", evidence)
    exact = max(residuals) <= EXACT and min(controls) > BROKEN
    return Finding("holds" if exact else "inconclusive", evidence)


def permutation_equivariance(tables: Tables) -> Finding:
    return _identity(tables, "permutation")


def invariance_mirrored(tables: Tables) -> Finding:
    return _identity(tables, "mirrored")


def invariance_causal(tables: Tables) -> Finding:
    # Eq. 7 is about the mean loss, so a difference in single windows would not refute it.
    return _identity(tables, "causal", "loss_difference")


def positions(tables: Tables) -> Finding:
    finding = _identity(tables, "mirrored-as-written")
    checks = tables["invariance"].filter(pl.col("check") == "mirrored-as-written")
    broken = checks.filter(pl.col("residual") > BROKEN)["positions"].unique().sort()
    if broken.is_empty():
        return finding
    return finding._replace(evidence=f"Wrong for: {', '.join(broken)}. {finding.evidence}")


def tokenizer_stability(tables: Tables) -> Finding:
    """The exact pair is built to satisfy Eq. 3, so only separately trained pairs count."""
    trained = tables["tokenizers"].filter(pl.col("pairing").is_in(["standard", "symmetric"]))
    if trained.is_empty():
        return NOT_RUN
    evidence = "; ".join(
        f"{row['corpus']}, {row['pairing']}: {row['documents_stable']:.1%} of documents "
        f"and {row['tokens_stable']:.2%} of tokens"
        for row in trained.to_dicts()
    )
    stable = (trained["documents_stable"] == 1).all()
    return Finding("holds" if stable else "fails", f"Held-out text that obeys Eq. 3. {evidence}.")
