"""Parts of release 0.2.0, and the spans that it measured, where their weights are not at hand."""

import json
import math
import tempfile
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from reversal_invariance.errors import StudyError
from reversal_invariance.measurement.requests import MeasurementRequest
from reversal_invariance.store.files import Record, atomic
from reversal_invariance.store.folder import LAYOUT, write_rows_in
from reversal_invariance.store.request import ROWS, Item
from reversal_invariance.study.design import Study
from reversal_invariance.study.merging import HEADER, open_part
from reversal_invariance.upgrade.backups import back_up

_BLOCKS = 16


def _revised(study: Study | None, name: str) -> list[tuple[MeasurementRequest, MeasurementRequest]]:
    """Each measurement of that name, as that release asked for it and as this one does."""
    found = []
    for request, *_ in study.measurements(name) if study else ():
        assert isinstance(request, MeasurementRequest)
        if not request.scores.on_passages:
            found.append((replace(request, revision=1), request))
    return found


def member_of(item: Item) -> str:
    return f"{item.name}/{ROWS}"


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


def _converted(record: Record) -> Record:
    kept = {key: value for key, value in record.items() if key not in ("format", "request")}
    return kept | {"spans": list(map(_as_logs, record["spans"]))}


def convert_stored_spans(study: Study) -> None:
    """Those that came in a part. With the weights at hand, they are measured again instead."""
    store = study.store
    for earlier, request in _revised(study, "spans"):
        with suppress(StudyError):  # What is damaged has been named.
            is_wanted = store.has(earlier) and not store.has(request)
            if is_wanted and not all(store.has(pair.run, seed) for pair, seed in request.pairs):
                store.write_rows(request, _converted(store.read_rows(earlier)))


def upgraded_part(path: Path, study: Study | None) -> dict[str, bytes] | None:
    """Its files as they are to be, or None if it needs no change. This writes nothing to it."""
    with open_part(path) as (archive, header), tempfile.TemporaryDirectory() as scratch:
        files = {name: archive.read(name) for name in archive.namelist()}
        names = set(files)
        for earlier, request in _revised(study, "spans"):
            if data := files.pop(member_of(Item(earlier)), None):
                write_rows_in(Path(scratch), request, _converted(json.loads(data)))
                files[member_of(Item(request))] = Path(scratch, ROWS).read_bytes()
    # These are made again from the part's scores. Every run would warn of them as unused.
    for earlier, _ in _revised(study, "losses"):
        files.pop(member_of(Item(earlier)), None)
    if "layout" in header and set(files) == names:
        return None
    return files | {HEADER: json.dumps(header | {"layout": LAYOUT}).encode()}


def upgrade_part(path: Path, study: Study | None) -> Path | None:
    """Returns where its original is kept, if it was changed."""
    if not (files := upgraded_part(path, study)):
        return None
    original = back_up(path)
    with atomic(path) as scratch, zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return original
