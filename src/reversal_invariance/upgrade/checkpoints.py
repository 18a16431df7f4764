"""Lets a run that release 0.1.0 left unfinished go on from its checkpoints.

A checkpoint's key was a digest of its job's settings, code and windows. So it needs no other
evidence: only the very same job can give that key again.
"""

import hashlib
import itertools
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import torch

from reversal_invariance.measurement.requests import ScoreRequest
from reversal_invariance.store.digest import key_of, sha256_of
from reversal_invariance.store.files import Record, read_record, write_record
from reversal_invariance.store.folder import Store
from reversal_invariance.training.checkpoint import SavedState
from reversal_invariance.training.jobs import START, training_of, training_windows
from reversal_invariance.training.settings import CurveSettings
from reversal_invariance.upgrade.data import FormerData
from reversal_invariance.upgrade.evidence import module_digest

# A key also covers the device, whether it has bfloat16, and the build of torch. The machine that
# upgrades need not be the one that trained, so each that the release could have had is tried.
_DEVICES = (("cpu", False), ("cuda", True), ("cuda", False))
_BUILDS = ("", "+cpu", *(f"+cu{number}" for number in range(118, 140)))
_TORCHES = (str(torch.__version__), *(f"2.13.0{build}" for build in _BUILDS))

# The digest of each script's source in that release.
_CODE = {
    "pair": "b5bdd1df872840ca",
    "twin": "93d1811e327b1fb4",
    "task": "403a11468741da2e",
    "trial": "05659232e5c7b7a9",
}
_JOB = (
    "Job(architecture=Architecture(layers={a.layers}, width={a.width}, heads={a.heads}, "
    "positions={a.positions!r}, context={a.context}, tied={a.tied}, recipe={a.recipe!r}), "
    "training=Training(steps={t.steps}, batch_size={t.batch_size}, learning_rate_scale={scale}, "
    "max_epochs={epochs}, device={t.device!r}, devices={t.devices}, "
    "objective=Loss(kind={o.kind!r}, weight={weight}, unit={o.unit!r}, order={o.order}, "
    "source={source!r})), evaluation=Evaluation(points={c.points}, "
    "validation_windows={c.validation_windows}, test_windows={tested}), seed={seed}, "
    "labels={labels!r})"
)
_LABELS = ("corpus", "pairing", "size", "positions", "context", "reversal", "task", "condition")


def _spellings(number: float) -> set[str]:
    """The config's own spelling of a number went into the key."""
    return {repr(float(number)), *([repr(int(number))] if float(number).is_integer() else [])}


def _jobs(scores: ScoreRequest, labels: Record, seed: int, curve: CurveSettings) -> Iterator[str]:
    run, training = scores.run, training_of(scores.run)
    objective, named = training.objective, {key: labels[key] for key in _LABELS if key in labels}
    shared = {"a": run.architecture, "t": training, "o": objective, "c": curve, "seed": seed}
    shared |= {
        "source": module_digest(objective),
        "tested": 1 if "factor" in labels else scores.windows,
    }
    epochs = training.max_epochs if run.windows else float("inf")
    numbers = (training.learning_rate_scale, epochs, objective.weight or 0)
    for scale, most, weight in itertools.product(*map(_spellings, numbers)):
        last = {
            "objective": objective.name,
            "weight": float(weight) if "." in weight or "e" in weight else int(weight),
        }
        yield _JOB.format(**shared, scale=scale, epochs=most, weight=weight, labels=named | last)


def _rekey(file: Path, folder: Path, jobs: list[str]) -> bool:
    """If one of those jobs saved it, write it to `folder` under the key that training looks for."""
    if not (saved := SavedState.read(file)):
        return False
    for job, device, version in itertools.product(jobs, _DEVICES, _TORCHES):
        arithmetic = (*device, version)
        if saved.record["key"] == hashlib.sha256(f"{job}{arithmetic})".encode()).hexdigest():
            record = saved.record | {"key": key_of([folder.name, arithmetic])}
            saved._replace(record=record).write(folder / file.name)
            return True
    return False


def rekey_carried(folder: Path) -> None:
    """Release 0.2.0 had put these in the store as they were, with a list of the possible jobs."""
    start = read_record(folder / START)
    for file in folder.glob("*.safetensors"):
        _rekey(file, folder, start["former_jobs"])
    write_record(folder / START, {"curve": start["curve"]})


def carry_over(
    store: Store,
    folder: Path,
    scores: ScoreRequest,
    labels: Record,
    seed: int,
    data: FormerData | None,
) -> None:
    """Move the checkpoints in `folder` to the store, if they are of this run."""
    run, is_trial = scores.run, "factor" in labels
    if run.training.schedule != "fitted" or (run.task and run.task.independent_test):
        return
    if data:
        digest, former = data.record["digest"], sha256_of(data.windows)
    else:
        windows = training_windows(store, run, seed)
        digest = windows.digest
        former = hashlib.sha256(windows.tokens("train", "forward").tobytes()).hexdigest()
    path = store.checkpoints / key_of(run.identity(digest, seed))
    if (path / START).exists() or (store.runs / path.name).exists():
        return
    curve = CurveSettings(1, scores.windows) if is_trial else run.curve
    code = _CODE["trial" if is_trial else run.kind]
    jobs = [f"({code!r}, {former!r}, {job}, " for job in _jobs(scores, labels, seed, curve)]
    if moved := [file for file in folder.glob("*.safetensors") if _rekey(file, path, jobs)]:
        write_record(path / START, {"curve": asdict(curve)})
    for file in moved:
        file.unlink()
