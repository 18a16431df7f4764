"""Answers a request for a run: with the stored one of that identity, or else by training it."""

import hashlib
import re
from dataclasses import asdict, replace
from pathlib import Path

import torch
from safetensors.torch import save

from reversal_invariance.corpus.settings import SPLITS
from reversal_invariance.imports import require_tensorboard
from reversal_invariance.models.devices import find_device, uses_bfloat16
from reversal_invariance.models.weights import save_model
from reversal_invariance.store.data import open_windows, validation_digest
from reversal_invariance.store.digest import key_of
from reversal_invariance.store.environment import describe_environment
from reversal_invariance.store.files import Record, atomic, copy, read_record, write_record
from reversal_invariance.store.paths import Store
from reversal_invariance.store.requests import RunRequest
from reversal_invariance.store.runs import START, StoredRun, storing, write_receipt
from reversal_invariance.training.checkpoint import Checkpoints
from reversal_invariance.training.engine import is_first_rank
from reversal_invariance.training.experiments.register import build_task
from reversal_invariance.training.objectives.building import objective_class
from reversal_invariance.training.pair import train_forward, train_pair
from reversal_invariance.training.run import Conditions, Trained
from reversal_invariance.training.settings import CurveSettings, Training
from reversal_invariance.training.shared_checkpoint import Trunks
from reversal_invariance.windows.files import Windows

# Training asks no questions, but building a task draws some.
_FEW_QUESTIONS = 8
_LONGEST_TITLE = 120


def training_windows(store: Store, request: RunRequest, seed: int) -> Windows:
    text = open_windows(store, request.windows, SPLITS[:2]) if request.windows else None
    if request.task:
        return build_task(request.task, seed, text, _FEW_QUESTIONS).windows
    assert text
    return text


def training_of(request: RunRequest) -> Training:
    """On a task, every objective gets the compute that NLL does."""
    training = request.training
    passes = objective_class(training.objective.kind).passes if request.task else 1
    return replace(training, steps=max(1, round(training.steps / passes)))


def _conditions(
    store: Store, folder: Path, request: RunRequest, windows: Windows, seed: int
) -> Conditions:
    """A resumed run goes on with the curve that it began."""
    if not (folder / START).exists():
        write_record(folder / START, {"curve": asdict(request.curve)})
    start, training = read_record(folder / START), training_of(request)
    device = find_device(training.device, training.devices)
    # A retry on another kind of node must not give the two directions different arithmetic.
    arithmetic = (device, uses_bfloat16(device), str(torch.__version__))
    former = (f"{job}{arithmetic})".encode() for job in start.get("former_jobs", ()))
    keys = tuple(hashlib.sha256(text).hexdigest() for text in former)
    checkpoints = Checkpoints(folder, key_of([folder.name, arithmetic]), keys)
    curve, trunks = CurveSettings(**start["curve"]), None
    if request.ladder:
        name = request.trunk_name(windows.digest, seed)
        taken_on = key_of([validation_digest(store, request.windows), curve.validation_windows])
        trunks = Trunks(store.trunks / name, key_of([name, arithmetic]), taken_on)
    return Conditions(windows, training, curve, seed, checkpoints, device, trunks)


def _store(store: Store, request: RunRequest, record: Record, runs: list[Trained]) -> None:
    record = record | {"runs": [run.history for run in runs], "environment": describe_environment()}
    record["curve_text"] = validation_digest(store, request.windows)
    with storing(store, record) as folder:
        for model, objective, history in runs:
            save_model(model, folder / f"{history['direction']}.safetensors")
            if objective:
                with atomic(folder / f"{history['direction']}-objective.safetensors") as scratch:
                    scratch.write_bytes(save(objective.state_dict()))
        if request.windows:
            for file in map(Path, store.files(request.windows.tokenizers)):
                copy(file, folder / file.name)


def _train(
    store: Store, request: RunRequest, identity: Record, windows: Windows, title: str
) -> None:
    if request.windows:  # Generated facts have to be repeated until they are known.
        training_of(request).check_epochs(len(windows.splits["train"]))
    folder = store.checkpoints / key_of(identity)
    conditions = _conditions(store, folder, request, windows, identity["seed"])
    if request.training.tensorboard:
        require_tensorboard()
        # A title can hold any text. The run's own name keeps those of other configs apart.
        name = re.sub(r"[^\w.-]+", "_", title, flags=re.ASCII)[-_LONGEST_TITLE:]
        conditions = conditions._replace(board=store.boards / f"{name}_{folder.name[:8]}")
    if request.kind == "pair":
        runs = train_pair(request.architecture, conditions, title)
    else:
        runs = train_forward(request.architecture, conditions, title, request.kind == "twin")
    if is_first_rank():
        _store(
            store, request, {"identity": identity, "training": asdict(conditions.training)}, runs
        )


def obtain(store: Store, request: RunRequest, seed: int, title: str) -> None:
    """Checkpoints and runs are no outputs of a rule, since Snakemake would delete those."""
    windows = training_windows(store, request, seed)
    identity = request.identity(windows.digest, seed)
    folder = store.runs / key_of(identity)
    if folder.exists():
        print(f"{title}: trained already, in {folder}.")
    else:
        try:
            _train(store, request, identity, windows, title)
        except OSError:
            # A job that outlived its workflow can finish first, and clear the checkpoints away.
            if not folder.exists():
                raise
    if is_first_rank():
        StoredRun(folder).files()
        write_receipt(store, request, identity)
