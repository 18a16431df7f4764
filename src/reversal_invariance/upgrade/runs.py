"""Files each run of release 0.1.0 under its identity, if it can be shown what that is.

This only adds to the store: weights are linked, and the old files stay where they are.
"""

import json
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

from safetensors import SafetensorError, safe_open

from reversal_invariance.columns import CELL, OBJECTIVE
from reversal_invariance.corpus.settings import DIRECTIONS
from reversal_invariance.errors import DamagedError, StudyError
from reversal_invariance.measurement.tables import rows_of_runs
from reversal_invariance.models.settings import Architecture
from reversal_invariance.store.data import validation_digest
from reversal_invariance.store.digest import key_of
from reversal_invariance.store.files import Record, copy, link, read_record
from reversal_invariance.store.requests import MANIFEST, RunRequest, ScoreRequest
from reversal_invariance.store.runs import storing, write_receipt
from reversal_invariance.study.design import Study
from reversal_invariance.study.fingerprints import Fingerprints
from reversal_invariance.upgrade.checkpoints import carry_over
from reversal_invariance.upgrade.data import FormerData
from reversal_invariance.upgrade.evidence import Metadata, Tabulated, content_in, is_job_of

_LABELS = {*CELL, *OBJECTIVE, "reversal", "recipe", "task", "condition", "seed", "factor"}
_SCORES = ("bits_per_byte", "sums", "term")


class _Former(NamedTuple):
    """A run that a config asks for, and the file in which that release would have put it."""

    file: Path
    scores: ScoreRequest
    labels: Record
    seed: int
    job: RunRequest  # what its job was told, before a trial's factor


def _formers(study: Study) -> Iterator[_Former]:
    paths = study.paths
    for request, labels, seed in study.all_entries:
        if not isinstance(request, ScoreRequest) or seed is None:
            continue
        job = request.run
        if job.task:
            name = "{task}/{condition}/{objective}/weight{weight:g}/seed{seed}.json"
            files = [Path(paths.root, "experiments", name.format_map(labels))]
        elif "factor" in labels:
            folder = paths.cell(labels, under="tuning")
            files = [
                folder / f"factor{labels['factor']}.json",
                folder / f"factor{labels['factor']:g}.json",
            ]
            job = next(c.run for c in study.cells if c.labels.items() <= labels.items())
        else:
            name = "metrics.json" if job.kind == "pair" else "twin.json"
            files = [paths.cell(labels) / f"seed{seed}" / name]
        yield from (_Former(file, request, labels, seed, job) for file in files)


def _rows_in(record: Record) -> list[Record]:
    rows: list[Record] = record.get("runs") or record.get("twins") or record.get("rows") or [record]
    return rows


def _fits(former: _Former, record: Record, data: FormerData | None) -> bool:
    """What a run's own files say must agree too. Its epochs tell the windows and the batch size."""
    run, labels = former.scores.run, former.labels
    rows = _rows_in(record)
    if any(row[key] != labels[key] for row in rows for key in row.keys() & labels.keys()):
        return False
    if "epochs" not in rows[0]:
        return True
    assert data
    epochs = run.training.epochs_over(data.record["windows"]["train"])
    last = (record.get("curves") or rows[0]["curve"])[-1]["step"]
    if last != run.training.steps or not math.isclose(rows[0]["epochs"], epochs, rel_tol=1e-12):
        return False
    shape = (run.architecture, len(data.record["permutation"]))
    return run.kind != "pair" or all(_shape_in(file) == shape for file in _weights(former))


def _weights(former: _Former) -> list[Path]:
    return [former.file.with_name(f"{direction}.safetensors") for direction in DIRECTIONS]


def _shape_in(path: Path) -> tuple[Architecture, int]:
    try:
        with safe_open(path, framework="numpy") as file:
            header = json.loads(file.metadata()["model"])
            return Architecture(**header["architecture"]), file.get_slice("embedding").get_shape()[
                0
            ]
    except (SafetensorError, FileNotFoundError):
        raise DamagedError(path, path.parent, "is damaged or missing") from None


class _Adoption:
    def __init__(self, study: Study, tabulated: Tabulated | None) -> None:
        """`tabulated` is given if the study's config is the one that the tables were made with."""
        self._study, self._store, self._tabulated = study, study.store, tabulated
        self._data: dict[tuple[str, str], FormerData] = {}

    def _data_of(self, former: _Former) -> FormerData | None:
        if not (windows := former.scores.run.windows):
            return None
        corpus = former.labels.get("corpus") or former.labels["condition"]
        if (windows.key, corpus) not in self._data:
            self._data[windows.key, corpus] = FormerData(self._study, windows, corpus)
        return self._data[windows.key, corpus]

    def _is_shown(self, former: _Former, record: Record, data: FormerData | None) -> bool:
        """By Snakemake's notes on every step, in order, or else by the tables and their config."""
        own = Metadata(former.file)
        if own.having("architecture"):
            if not is_job_of(own, former.job):
                return False
            ends = [step.ended for step in [*(data.metadata if data else ()), own]]
            if ends == sorted(end for end in ends if end):
                return True
        tables = self._tabulated
        return bool(
            tables
            and tables.has_rows(_rows_in(record))
            and (not data or tables.has_text(data.manifest))
        )

    def _store_pair(self, former: _Former, runs: list[Record], record: Record, windows: str) -> str:
        run = former.scores.run
        identity = run.identity(windows, former.seed)
        histories = [{k: v for k, v in row.items() if k not in _SCORES} for row in runs]
        stored: Record = {"identity": identity, "training": asdict(run.training), "runs": histories}
        stored["curve_text"] = validation_digest(self._store, run.windows)
        if not (self._store.runs / key_of(identity)).exists():
            assert run.windows
            with storing(self._store, stored | {"environment": record["environment"]}) as folder:
                for file in _weights(former):
                    link(file, folder / file.name)
                for file in map(Path, self._store.files(run.windows.tokenizers)):
                    copy(file, folder / file.name)
        write_receipt(self._store, run, identity)
        return key_of(identity)

    def _adopt(self, former: _Former, record: Record, data: FormerData | None) -> None:
        scores, run = former.scores, former.scores.run
        curve = run.curve.validation_windows
        if job := Metadata(former.file).having("architecture"):
            scores = replace(scores, windows=job["evaluation"]["test_windows"])
            curve = job["evaluation"]["validation_windows"]
        rows = [{k: v for k, v in row.items() if k not in _LABELS} for row in _rows_in(record)]
        if data:
            data.adopt()
        if run.task:
            tables = {"answers": rows}
        elif scores.split == "validation":
            tables = {"learning_rates": rows}
        else:
            assert data
            for row in rows:
                points = (p for p in record.get("curves", ()) if p["direction"] == row["direction"])
                row.setdefault(
                    "curve",
                    [{k: p[k] for k in ("step", "tokens_seen", "bits_per_byte")} for p in points],
                )
                row["curve_windows"] = min(curve, data.record["windows"]["validation"])
            # That release kept only the scores of twins, trials and tasks, and no weights.
            name = (
                self._store_pair(former, rows, record, data.record["digest"])
                if run.kind == "pair"
                else None
            )
            tables = rows_of_runs(run.kind, name, rows)
        origin = {
            "windows": data and data.record["digest"],
            "environment": record.get("environment"),
        }
        self._store.write_rows(scores, tables | origin, former.seed)

    def run(self) -> set[Path]:
        """Returns the files that the store now answers for."""
        adopted = set()
        for former in _formers(self._study):
            checkpoints = former.file.with_suffix(".checkpoints")
            if not (former.file.exists() or checkpoints.is_dir()):
                continue
            data = self._data_of(former)
            if data and not data.is_plausible:
                continue
            if not former.file.exists():
                carry_over(
                    self._store, checkpoints, former.scores, former.labels, former.seed, data
                )
                continue
            record = read_record(former.file)
            if self._is_shown(former, record, data) and _fits(former, record, data):
                if not Path(self._store.rows(former.scores, former.seed)).exists():
                    self._adopt(former, record, data)
                adopted.add(former.file)
        return adopted


def _former_study(root: Path) -> Study | None:
    """The one that config.json describes, with the text that it had then."""
    manifests = map(read_record, root.glob(f"corpora/*/{MANIFEST}"))
    known = {f"path {m['source']['path']}": content_in(m) for m in manifests if m["files"]}
    with suppress(FileNotFoundError, ValueError, StudyError):
        config = json.loads((root / "config.json").read_bytes())
        return Study(config | {"study": root.name}, Fingerprints(known))
    return None


def migrate(study: Study) -> str:
    """Returns a note for the user."""
    root = Path(study.paths.root)
    adopted = _Adoption(study, None).run()
    if former := _former_study(root):
        adopted |= _Adoption(former, Tabulated(root)).run()
    found = {
        file
        for folder in ("runs", "tuning", "experiments")
        for file in root.glob(f"{folder}/**/*.json")
    }
    note = (
        f"{root} is from release 0.1.0. {len(adopted)} of its {len(found)} training jobs are now "
        "in the store."
    )
    if left := sorted(found - adopted):
        note += (
            f" The others, such as {left[0]}, cannot be shown to match this config or config.json. "
            f"They are never pooled, and the next run moves them to {study.paths.earlier}."
        )
    if study.config.version > 1:
        note += (
            " They have the defaults of `version: 1`, so only a config of that version uses them."
        )
    return note
