"""The verdicts and the gaps, with which the report opens."""

from collections.abc import Iterable, Iterator
from html import escape

import polars as pl

from reversal_invariance.analysis.tables import Tables, on_text
from reversal_invariance.report import markup
from reversal_invariance.report.evidence import links
from reversal_invariance.storage import Record

_GAP_HEADER = ["Cell", "Seeds", "Gap, % (interval)", "Verdict"]
_MANY_EPOCHS = 4
_LONG_WORD_BYTES = 32


def _gap_cells(row: Record) -> list[str]:
    cell = "{corpus}, {pairing}, {size}, {positions}, context {context}".format_map(row)
    gap = "" if row["gap_pct"] is None else f"{row['gap_pct']:+.2f}"
    if row["ci_low"] is not None:
        gap += f" ({row['ci_low']:+.2f} to {row['ci_high']:+.2f})"
    return [cell, str(row["seeds"]), gap, row["verdict"]]


def _warnings(tables: Tables) -> Iterator[str]:
    for name in tables["corpora"].filter(pl.col("word_bytes") > _LONG_WORD_BYTES)["corpus"]:
        yield f"{name} has few spaces, so word reversal barely changes it, and hides any gap."
    runs = tables["runs"]
    if lost := (runs["status"] != "finished").sum():
        yield f"{lost} of {len(runs)} runs diverged; see runs.csv."
    if (epochs := max(runs["epochs"].drop_nulls(), default=0)) > _MANY_EPOCHS:
        yield f"Training passed over a corpus {epochs:.0f} times, so gaps may reflect memorising."


def _gaps(tables: Tables) -> Iterator[str]:
    null = tables["null"].with_columns(pl.format("null on {}", "corpus").alias("corpus")).to_dicts()
    yield "<h2>Is reversed text harder to learn?</h2>"
    yield (
        "<p>The gap is the extra held-out loss on reversed text. A cell is one corpus, tokenizer "
        "pairing, model size, position scheme and context length. Each interval is for its own "
        "cell, while verdicts are corrected for the number of cells. Intervals are over seeds, on "
        "one fixed sample of test text.</p>"
    )
    yield markup.table(_GAP_HEADER, map(_gap_cells, on_text(tables, "gaps").to_dicts()))
    yield "<h2>Synthetic sources, and forward against forward</h2>"
    known = [*on_text(tables, "gaps", text=False).to_dicts(), *null]
    yield markup.table(_GAP_HEADER, map(_gap_cells, known))


def summary_html(tables: Tables, manifests: Iterable[Record]) -> str:
    claims = tables["claims"].select("claim", "verdict", "statement", "evidence")
    tested_first = claims.sort(pl.col("verdict") == "not run", maintain_order=True)
    rows = ([*row, *links(*row[:2])] for row in tested_first.rows())
    verdicts = markup.table(["Claim", "Verdict", "Statement", "Evidence", "", ""], rows)
    credits = (f"{m['corpus']}: {m['credit']}" for m in manifests if m["credit"])
    return "\n".join(
        [
            *(f"<p><b>{escape(warning)}</b></p>" for warning in _warnings(tables)),
            f'<div id="verdicts">{verdicts}</div>',
            *(_gaps(tables) if len(tables["gaps"]) else ()),
            *(f"<p>Text of {escape(credit)}</p>" for credit in credits),
        ]
    )
