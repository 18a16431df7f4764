"""What a study found, as the rows that the report and the closing lines both show."""

from collections.abc import Iterator

import polars as pl

from reversal_invariance.corpus.cautions import Caution
from reversal_invariance.measurement.effects import COUNTS, MODEL
from reversal_invariance.report.cautions import between, with_cautions
from reversal_invariance.report.controls import FAILED, controls
from reversal_invariance.report.wording import joined, seeming_conflict, with_interval
from reversal_invariance.store.files import Record
from reversal_invariance.tokenization.settings import CROSSED, MIRRORED_PAIRINGS
from reversal_invariance.verdicts.cells import (
    contrast_labels,
    identity_of,
    keys_of,
    labels_of,
    usual_note,
    usual_values,
)
from reversal_invariance.verdicts.contrasts import compared
from reversal_invariance.verdicts.tables import Tables, main_rows

_ONE_SAMPLE = Caution(
    "one tokenizer sample",
    "`tokenizer.resample` is off, so its intervals are for these tokenizers, and too narrow for "
    "others that could have been learned.",
)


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
        self._usual = usual_values(gaps)
        self.note_on_labels = usual_note(self._usual)
        labelled = gaps.with_columns(labels_of(gaps, usual=self._usual))
        rows = with_cautions(labelled, tables, [doubt] if failed else [])
        self.cells = [self._shown(row, "gap_pct", "gaps") for row in rows]
        for cell in () if config["tokenizer"]["resample"] else self.cells:
            cell["cautions"] += [_ONE_SAMPLE] if cell["pairing"] == CROSSED else []
        self._keys = keys_of(gaps)
        self.contrasts = list(self._contrasts(self._keys))
        self.ladder = self._ladder()
        # The config fixes it before any gap is seen.
        self.headline = self.ladder[-1] if self.ladder else {}
        self.others = [cell for cell in self.cells if all(cell is not c for c in self.ladder)]

    def _ladder(self) -> list[Record]:
        """The first cell and its other budgets, from the shortest."""
        keys = [key for key in self._keys if key != "steps"]
        first = [identity_of(cell, keys) for cell in self.cells[:1]]
        budgets = (cell for cell in self.cells if identity_of(cell, keys) in first)
        return sorted(budgets, key=lambda cell: cell["steps"])

    def effects(self, cell: Record) -> list[Record]:
        """The models' rows of effects.csv, each with the n-gram model's as `counts`."""
        table = self.tables["effects"]
        rows = table.filter(pl.col(key).eq_missing(cell[key]) for key in self._keys)
        tested = len(table.filter(learner=MODEL, effect="side"))
        pairs = zip(
            *(rows.filter(learner=name).to_dicts() for name in (MODEL, COUNTS)), strict=True
        )
        return [
            model
            | {"label": model["effect"], "value": model["gap_pct"], "cautions": []}
            | {"shown": with_interval(model, "gap_pct"), "counts": with_interval(counts, "gap_pct")}
            | {"why": seeming_conflict(model, self.margin, tested) if index else cell["why"]}
            for index, (model, counts) in enumerate(pairs)
        ]

    def _contrasts(self, keys: list[str]) -> Iterator[Record]:
        """Each with its two `cells`, or with none if they are controls."""
        table, cells = self.tables["contrasts"], {identity_of(c, keys): c for c in self.cells}
        rows = table.with_columns(contrast_labels(table, self._usual)).to_dicts()
        asked = self.config.get("compared_corpora", ())
        pairs = compared(self.tables["runs"], self.tables["corpora"], asked)
        for row, (setting, _, *ends) in zip(rows, pairs, strict=True):
            both = [cells[key] for end in ends if (key := identity_of(end, keys)) in cells]
            cautions = list(between(both[0], both[1], setting)) if len(both) == 2 else []
            shown = self._shown(row, "difference_pct", "contrasts")
            yield shown | {"cells": both if len(both) == 2 else [], "cautions": cautions}

    def _shown(self, row: Record, column: str, table: str) -> Record:
        conflict = seeming_conflict(row, self.margin, len(self.tables[table]))
        return row | {"value": row[column], "shown": with_interval(row, column), "why": conflict}

    def ranges(self) -> Iterator[list[str]]:
        """For each cell: the shortest span that shows its gap, the gap there, and in a window."""
        spans = main_rows(self.tables, "spans")
        labelled = spans.with_columns(labels_of(spans, usual=self._usual))
        for cell in labelled.partition_by(keys_of(spans)):
            whole = cell.sort("length").row(-1, named=True)
            first = next(iter(cell.filter("first_shown").to_dicts()), None)
            is_mirrored = whole["pairing"] in MIRRORED_PAIRINGS
            found = ["not shown" if is_mirrored else "only whole windows can be compared", ""]
            if first:
                length = f"{first['length']} ({first['bytes']:.1f} bytes)"
                found = [length, with_interval(first, "gap_pct")]
            yield [whole["label"], *found, with_interval(whole, "gap_pct")]
