"""The figure and the table behind each verdict."""

from collections.abc import Iterator, Mapping
from html import escape
from pathlib import Path

import polars as pl

from reversal_invariance.analysis.claims.register import CLAIMS
from reversal_invariance.analysis.tables import Tables
from reversal_invariance.report import markup

_ROWS_SHOWN = 60
_BACK = '<a href="#verdicts">Back to the verdicts</a>'


def links(claim: str, verdict: str) -> list[markup.Link | None]:
    (entry,) = (entry for entry in CLAIMS if entry.name == claim)
    if verdict == "not run":
        return [None, None]
    return [
        markup.Link("figure", f"figure-{entry.figure}"),
        markup.Link("table", f"table-{entry.table}"),
    ]


def evidence_html(tables: Tables, files: Mapping[str, Path], captions: Path) -> Iterator[str]:
    """`files` holds the study's tables and figures, by file name."""

    def caption(kind: str, name: str) -> str:
        return escape((captions / kind / f"{name}.rst").read_text(encoding="utf-8"))

    tested = tables["claims"].filter(pl.col("verdict") != "not run")["claim"].to_list()
    entries = [entry for entry in CLAIMS if entry.name in tested]
    for name in dict.fromkeys(entry.figure for entry in entries):
        about = ", ".join(entry.name for entry in entries if entry.figure == name)
        yield f'<h3 id="figure-{name}">Figure for {about}</h3>'
        yield f'<img alt="{name}" src="{markup.embedded(files[f"{name}.png"])}">'
        yield f"<p>{caption('figures', name)} {_BACK}</p>"
    for name in dict.fromkeys(entry.table for entry in entries):
        table, file = tables[name], files[f"{name}.csv"]
        shown = table.head(_ROWS_SHOWN)
        shown = shown.select(column for column in shown if column.null_count() < len(shown))
        yield f'<h3 id="table-{name}">{file.name}</h3>'
        yield (
            f"<p>{caption('tables', name)} Here are {len(shown)} of its {len(table)} rows. "
            f'<a download="{file.name}" href="{markup.embedded(file)}">Download</a>. {_BACK}</p>'
        )
        yield f'<div class="numbers">{markup.table(shown.columns, shown.rows())}</div>'
