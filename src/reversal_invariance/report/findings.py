"""What a study found, as the rows that the report and the closing lines both show."""

from collections.abc import Iterator

import polars as pl

from reversal_invariance.analysis.cells import contrast_labels, keys_of, labels_of, value_text
from reversal_invariance.analysis.tables import Tables, main_rows
from reversal_invariance.corpus.cautions import Caution
from reversal_invariance.report.cautions import with_cautions
from reversal_invariance.report.controls import FAILED, controls
from reversal_invariance.report.wording import joined, seeming_conflict, with_interval
from reversal_invariance.storage import Record


def varied_column(contrast: Record) -> str:
    return "corpus" if contrast["setting"] == "surrogate" else str(contrast["setting"])


class Findings:
    """`config` is the whole config as plain data. `cells` are those that are no control."""

    def __init__(self, tables: Tables, config: Record) -> None:
        self.tables, self.config = tables, config
        self.alpha, self.margin = (config["statistics"][key] for key in ("alpha", "margin_pct"))
        self.controls = [
            self._shown(row, "gap_pct", row["table"]) for row in controls(tables, config)
        ]
        failed = joined(row["label"] for row in self.controls if row["outcome"] == FAILED)
        doubt = Caution("failed control", f"A control did not give its known answer: {failed}.")
        names = [source["name"] for source in config["controls"]["corpora"]]
        gaps = tables["gaps"].filter(~pl.col("corpus").is_in(names))
        self._keys = keys_of(gaps)
        rows = with_cautions(gaps.with_columns(labels_of(gaps)), tables, [doubt] if failed else [])
        self.cells = [self._shown(row, "gap_pct", "gaps") for row in rows]
        contrasts = tables["contrasts"].with_columns(contrast_labels(tables["contrasts"]))
        self.contrasts = [
            self._shown(r, "difference_pct", "contrasts") for r in contrasts.to_dicts()
        ]

    def _shown(self, row: Record, column: str, table: str) -> Record:
        conflict = seeming_conflict(row, self.margin, len(self.tables[table]))
        return row | {"value": row[column], "shown": with_interval(row, column), "why": conflict}

    def cell_of(self, contrast: Record, end: str) -> Record | None:
        """The cell that a contrast goes `from` or `to`."""
        varied = varied_column(contrast)
        cells = [cell for cell in self.cells if value_text(cell[varied]) == contrast[end]]
        others = [key for key in self._keys if key != varied]
        # A setting that follows from the varied one can differ, so the nearest cell is the one.
        return max(cells, key=lambda c: sum(c[k] == contrast.get(k) for k in others), default=None)

    def with_cautions(self, contrast: Record) -> Record:
        """Those of either cell are beside its gap. These are what sets the two apart."""
        one, other = (self.cell_of(contrast, end) for end in ("from", "to"))
        if not one or not other:
            return contrast | {"cautions": []}
        apart = {c.tag for c in one["cautions"]} ^ {c.tag for c in other["cautions"]}
        found = [
            Caution(f"{caution.tag} in one cell", f"{cell['label']}: {caution.text}")
            for cell in (one, other)
            for caution in cell["cautions"]
            if caution.tag in apart
        ]
        return contrast | {"cautions": found}

    def ranges(self) -> Iterator[list[str]]:
        """For each cell: the shortest span that shows its gap, the gap there, and in a window."""
        spans = main_rows(self.tables, "spans")
        for cell in spans.with_columns(labels_of(spans)).partition_by(keys_of(spans)):
            whole = cell.sort("length").row(-1, named=True)
            first = next(iter(cell.filter("first_shown").to_dicts()), None)
            found = ["not shown" if len(cell) > 1 else "only whole windows can be compared", ""]
            if first:
                length = f"{first['length']} ({first['bytes']:.1f} bytes)"
                found = [length, with_interval(first, "gap_pct")]
            yield [whole["label"], *found, with_interval(whole, "gap_pct")]
