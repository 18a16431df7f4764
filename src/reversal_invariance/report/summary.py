"""The warnings, verdicts and gaps with which the report opens."""

from collections.abc import Iterator

import polars as pl

from reversal_invariance.analysis.cells import describe, swept
from reversal_invariance.analysis.claims.register import CLAIMS
from reversal_invariance.analysis.tables import Tables, on_text
from reversal_invariance.columns import CELL
from reversal_invariance.corpus.cautions import cautions, grown_vocabulary
from reversal_invariance.storage import Record

_MANY_EPOCHS = 4


def with_interval(row: Record, column: str) -> str:
    shown = "" if row[column] is None else f"{row[column]:+.2f}"
    if row["ci_low"] is not None:
        shown += f" ({row['ci_low']:+.2f} to {row['ci_high']:+.2f})"
    return shown


def _gap_cells(row: Record, keys: list[str]) -> list[str]:
    return [describe(row, keys), str(row["seeds"]), with_interval(row, "gap_pct"), row["verdict"]]


def _warnings(tables: Tables) -> Iterator[str]:
    for row in tables["corpora"].to_dicts():
        yield from cautions(row)
    runs = tables["runs"]
    used = set(runs["corpus", "pairing"].rows())
    for row in tables["tokenizers"].to_dicts():
        asked = row.get("vocab_asked")
        if asked and row["vocab_size"] > asked and (row["corpus"], row["pairing"]) in used:
            yield grown_vocabulary(row["corpus"], asked, row["vocab_size"])
    if lost := (runs["status"] != "finished").sum():
        yield f"{lost} of {len(runs)} runs diverged; see runs.csv."
    if (epochs := max(runs["epochs"].drop_nulls(), default=0)) > _MANY_EPOCHS:
        yield f"Training passed over a corpus {epochs:.0f} times, so gaps may reflect memorising."


def summary(tables: Tables) -> Record:
    evidence = {claim.name: {"figure": claim.figure, "table": claim.table} for claim in CLAIMS}
    tested_first = tables["claims"].sort(pl.col("verdict") == "not run", maintain_order=True)
    keys = [*CELL, *swept(tables["gaps"])]
    null = tables["null"].with_columns(corpus=pl.format("null on {}", "corpus")).to_dicts()
    synthetic = on_text(tables, "gaps", text=False).to_dicts()
    return {
        "warnings": list(dict.fromkeys(_warnings(tables))),
        "claims": [row | evidence[row["claim"]] for row in tested_first.to_dicts()],
        "text_gaps": [_gap_cells(row, keys) for row in on_text(tables, "gaps").to_dicts()],
        "known_gaps": [_gap_cells(row, keys) for row in synthetic + null],
    }
