"""Files each run of release 0.1.0 under its identity, if it can be shown what that is.

Its weights move to the store. Its other files stay where they are, until the next run.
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
from reversal_invariance.corpus.settings import DIRECTIONS, Source
from reversal_invariance.errors import DamagedError, StudyError
from reversal_invariance.measurement.requests import ScoreRequest
from reversal_invariance.measurement.tables import rows_of_runs
from reversal_invariance.models.settings import Architecture
from reversal_invariance.outputs.opening import set_aside
from reversal_invariance.store.files import Record, copy, read_record, write_record
from reversal_invariance.store.folder import Store
from reversal_invariance.store.request import MANIFEST
from reversal_invariance.study.design import Study
from reversal_invariance.study.fingerprints import Fingerprints
from reversal_invariance.training.requests import RECORD, RunRequest
from reversal_invariance.upgrade.configs import spelled_out
from reversal_invariance.upgrade.data import FormerData
from reversal_invariance.upgrade.evidence import Metadata, Tabulated, content_in, is_job_of
from reversal_invariance.upgrade.weights import remove_if_stored, where_now
from reversal_invariance.windows.stored import validation_digest

_LABELS = {*CELL, *OBJECTIVE, "reversal", "recipe", "task", "condition", "seed", "factor"}
_SCORES = ("bits_per_byte", "sums", "term")


class _Former(NamedTuple):
    """A run that a config asks for, and the file in which that release would have put it."""

    file: Path
    scores: ScoreRequest
    labels: Record
    seed: int
    job: RunRequest  # what its job was told, before a trial's factor


def job_files(root: Path) -> set[Path]:
    """The record of each training job, and the checkpoints of each unfinished one."""
    patterns = ["runs/**/metrics.json", "runs/**/twin.json"]
    patterns += ["tuning/**/*.json", "experiments/**/seed*.json"]
    files = {file for pattern in patterns for file in root.glob(pattern)}
    for folder in ("runs", "tuning", "experiments"):
        files |= {file.parent for file in root.glob(f"{folder}/**/*.checkpoints/*.safetensors")}
    # Later releases write a copy of a run with its record.
    return {file for file in files if not file.with_name(RECORD).exists()}


def _formers(study: Study) -> Iterator[_Former]:
    paths, runs = study.paths, Path(study.paths.root, "runs")
    for request, labels, seed in study.all_entries:
        if not isinstance(request, ScoreRequest) or seed is None:
            continue
        job = request.run
        if job.task:
            name = "{task}/{condition}/{objective}/weight{weight:g}/seed{seed}.json"
            files = [Path(paths.root, "experiments", name.format_map(labels))]
        elif "factor" in labels:
            folder = Path(paths.root, "tuning", paths.cell(labels).relative_to(runs))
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


def _fits(store: Store, former: _Former, record: Record, data: FormerData | None) -> bool:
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
    weights = _weights(former) if run.kind == "pair" else []
    return all(_shape_in(where_now(store, file)) == shape for file in weights)


def _weights(former: _Former) -> list[Path]:
    return [former.file.with_name(f"{direction}.safetensors") for direction in DIRECTIONS]


def _shape_in(path: Path) -> tuple[Architecture, int]:
    try:
        with safe_open(path, framework="numpy") as file:
            header = json.loads(file.metadata()["model"])
            vocab_size = file.get_slice("embedding").get_shape()[0]
    except (SafetensorError, FileNotFoundError):
        raise DamagedError(path) from None
    return Architecture(**header["architecture"]), vocab_size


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
        store, run, seed = self._store, former.scores.run, former.seed
        assert run.windows
        if not store.has(run, seed):
            stored = {
                "identity": run.identity(windows, seed),
                "training": asdict(run.training),
                "runs": [{k: v for k, v in row.items() if k not in _SCORES} for row in runs],
                "environment": record["environment"],
                "curve_text": validation_digest(store, run.windows),
            }
            with store.writing(run, seed) as folder:
                weights = [where_now(store, file) for file in _weights(former)]
                for file in [*weights, *run.windows.tokenizers.files_in(store)]:
                    copy(file, folder / file.name)
                write_record(folder / RECORD, stored)
        for file in filter(Path.exists, _weights(former)):
            remove_if_stored(store, file, store.folder(run, seed))
        return store.folder(run, seed).name

    def _adopt(self, former: _Former, record: Record, data: FormerData | None) -> None:
        scores, run = former.scores, former.scores.run
        curve = run.curve.validation_windows
        if job := Metadata(former.file).having("architecture"):
            scores = replace(scores, windows=job["evaluation"]["test_windows"])
            curve = job["evaluation"]["validation_windows"]
        rows = [{k: v for k, v in row.items() if k not in _LABELS} for row in _rows_in(record)]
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

    def _take(self, former: _Former, checkpoints: Path) -> bool:
        """Returns whether the store now answers for the job's record."""
        data = self._data_of(former)
        if data and not data.is_plausible:
            return False
        if not former.file.exists():
            from reversal_invariance.upgrade.checkpoints import carry_over  # Loads torch.

            carry_over(self._store, checkpoints, former.scores, former.labels, former.seed, data)
            return False
        record = read_record(former.file)
        if not (self._is_shown(former, record, data) and _fits(self._store, former, record, data)):
            return False
        if data and not data.adopt():
            return False
        if not self._store.has(former.scores, former.seed):
            self._adopt(former, record, data)
        return True

    def run(self, files: set[Path], damaged: set[str]) -> Iterator[Path]:
        """Yields those of the `files` that the store now answers for, and adds to `damaged`."""
        for former in _formers(self._study):
            checkpoints = former.file.with_suffix(".checkpoints")
            try:
                if files & {former.file, checkpoints} and self._take(former, checkpoints):
                    yield former.file
            except DamagedError as error:
                damaged.add(str(error))


def _tabulated_study(root: Path) -> tuple[Study, Tabulated] | None:
    """The one that config.json describes, with the text that it had then."""
    with suppress(FileNotFoundError, ValueError, StudyError):
        # Where it reads no text, this gives the name under which a corpus's digest is kept.
        name_of, known = Fingerprints(read_text=False).of_corpus, {}
        for manifest in map(read_record, root.glob(f"corpora/*/{MANIFEST}")):
            known[name_of(Source(**manifest["source"]))] = content_in(manifest)
        config = spelled_out(json.loads((root / "config.json").read_bytes()))
        return Study(config | {"study": root.name}, Fingerprints(known)), Tabulated(root)
    return None


def has_jobs_of(study: Study) -> bool:
    """Whether that release's files are at the place of any run that the config asks for."""
    files = {file.with_suffix(".json") for file in job_files(Path(study.paths.root))}
    return bool(files) and any(former.file in files for former in _formers(study))


def adopt_runs(root: Path, study: Study | None) -> Iterator[str]:
    """Those of the user's config, and those of config.json. Yields notes for the user."""
    if not (files := job_files(root)):
        return
    adopted: set[Path] = set()
    damaged: set[str] = set()
    if study:
        adopted.update(_Adoption(study, None).run(files, damaged))
    if tabulated := _tabulated_study(root):
        adopted.update(_Adoption(*tabulated).run(files, damaged))
    finished = {file for file in files if file.suffix == ".json"}
    yield f"{len(adopted)} of the {len(finished)} training jobs of release 0.1.0 are in the store."
    for fault in sorted(damaged):
        yield f"Caution: {fault} If you restore it, upgrade again before the next run."
    if left := sorted(finished - adopted):
        yield (
            f"The others, such as {left[0]}, cannot be shown to match this config or config.json. "
            f"They are never pooled, and the next run moves them to {root}/earlier."
        )
    # Nothing else would move these, which no run writes any more.
    is_spare = not any(file.is_relative_to(root / "tuning") for file in job_files(root) - adopted)
    set_aside(root, ("checks", "verdicts.html", *(["tuning"] if is_spare else [])))
