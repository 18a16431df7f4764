"""Spans that release 0.2.0 measured, where a part brought them without the weights."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from reversal_invariance.store.files import Record
from reversal_invariance.store.requests import MeasurementRequest
from reversal_invariance.study.design import Entry, Study

_BLOCKS = 16


def _requests(study: Study) -> Iterator[tuple[MeasurementRequest, MeasurementRequest]]:
    """As that release asked for them, and as this one does."""
    for request, *_ in study.measurements("spans"):
        assert isinstance(request, MeasurementRequest)
        if not request.scores.on_passages:
            yield replace(request, revision=1), request


def earlier_spans(study: Study) -> Iterator[Entry]:
    return (Entry(earlier, {}) for earlier, _ in _requests(study))


def _as_logs(row: Record) -> Record:
    """Its gaps were 100 × (ratio − 1). The log of their mean stands in for the mean of their logs.

    That is too high by a two-hundredth of their variance over seeds: 0.005 points at an SD of 1.
    """
    if row.get("gap_pct") is None:
        return row
    ratio = 1 + row["gap_pct"] / 100
    logs = {"gap_pct": 100 * math.log(ratio)}
    if "se" in row:
        logs |= {"se": row["se"] / ratio, "df": min(row["df"], row["seeds"] - 1, _BLOCKS - 1)}
    return row | logs


def convert_spans(study: Study) -> None:
    """With the weights at hand, they are measured again instead."""
    store = study.store
    for earlier, request in _requests(study):
        receipts = (Path(store.receipt(pair.run, seed)) for pair, seed in request.pairs)
        is_wanted = store.file(earlier).exists() and not store.file(request).exists()
        if is_wanted and not all(map(Path.exists, receipts)):
            record = store.read_rows(earlier)
            store.write_rows(request, record | {"spans": list(map(_as_logs, record["spans"]))})
