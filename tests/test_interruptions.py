"""Trains as a job does, and stops it."""

import contextlib
import errno
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import asdict
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

import jobs
from reversal_invariance.errors import StudyError
from reversal_invariance.training import checkpoint
from reversal_invariance.training.progress import Progress
from samples import ROOT

CONFIG = {"grid": {"positions": ["relative"]}, "training": {"steps": 40, "batch_size": 8}}
STORE = Path("results/tiny/store")


def study_with(**changes):
    return jobs.tiny(**jobs.changed(CONFIG, **changes))


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("windows")
    with contextlib.chdir(folder):
        jobs.make(study := study_with(), study.cells[0].run.windows)
    return folder


@pytest.fixture
def train(prepared, tmp_path, monkeypatch):
    """Trains a pair in this process, saving at each step. `crash` is a direction and a step."""
    monkeypatch.chdir(shutil.copytree(prepared, tmp_path / "here"))
    monkeypatch.setattr(checkpoint, "_SOONEST", 0)
    monkeypatch.setattr(checkpoint, "_LATEST", 0)
    monkeypatch.setattr(checkpoint, "_SHARE", float("inf"))

    def run(crash=None, **changes):
        def advance(_, *place_and_loss):
            if place_and_loss[:2] == crash:
                raise MemoryError

        monkeypatch.setattr(Progress, "advance", advance)
        study = study_with(**changes)
        (cell,), store = study.cells, study.store
        jobs.make(study, cell.run.windows)
        obtaining.obtain(store, cell.run, cell.seeds[0], "t")
        record = jobs.find_run(store, cell.run, cell.seeds[0]).record
        shutil.rmtree(store.runs)
        shutil.rmtree(store.trunks)
        return record["files"], record["runs"]

    return run


@pytest.fixture
def saved(train):
    with pytest.raises(MemoryError):
        train(crash=("forward", 16))
    return next(STORE.glob("checkpoints/*/forward.safetensors"))


@pytest.mark.parametrize("recipe", ["modern", "gpt2"])
def test_a_resumed_pair_ends_with_the_same_weights_and_curve(train, recipe, capsys):
    sizes = {"tiny": {"width": 16, "recipe": recipe}}
    whole = train(sizes=sizes)
    assert not list(STORE.glob("checkpoints/*"))
    for crash in [("forward", 7), ("forward", 31), ("reversed", 1), ("reversed", 40)]:
        with pytest.raises(MemoryError):
            train(crash, sizes=sizes)
    assert train(sizes=sizes) == whole
    resumed = re.findall(r"(\w+)\.safetensors resumes at step (\d+)", capsys.readouterr().err)
    assert resumed[:2] + resumed[-1:] == [("forward", "6"), ("forward", "30"), ("reversed", "39")]


def test_an_objectives_own_head_is_resumed_too(train, capsys):
    training = {"objective": {"kind": "divergence", "weight": 0.1}}
    whole = train(training=training)
    with pytest.raises(MemoryError):
        train(("forward", 20), training=training)
    assert train(training=training) == whole
    assert "resumes at step 19" in capsys.readouterr().err


def test_the_comparison_would_notice_a_lost_optimiser_state(train, saved, monkeypatch):
    resume = checkpoint.LanguageModel.resume
    monkeypatch.setattr(checkpoint.LanguageModel, "resume", lambda m, step, _: resume(m, step, {}))
    assert train() != train()


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-100],
        lambda data: data[:20] + b"\xff" + data[21:],
        lambda data: data[:-5000] + bytes([data[-5000] ^ 1]) + data[-4999:],
    ],
    ids=["empty", "cut", "header", "one bit"],
)
def test_a_damaged_checkpoint_is_named_and_not_used(train, saved, damage, capsys):
    saved.write_bytes(damage(saved.read_bytes()))
    assert train() == train()
    assert f"{saved} is damaged" in capsys.readouterr().err


@pytest.mark.parametrize(
    "changes",
    [
        {"training": {"learning_rate_scale": 2}},
        {"grid": {"seeds": [1]}},
        {"grid": {"positions": ["alibi"]}},
        {"split": {"seed": 1}},
    ],
    ids=str,
)
def test_another_run_neither_resumes_a_checkpoint_nor_removes_it(train, saved, changes, capsys):
    train(**changes)
    assert "resumes" not in capsys.readouterr().err
    train()
    assert "resumes at step 15" in capsys.readouterr().err


def test_other_arithmetic_never_resumes(train, saved, capsys, monkeypatch):
    monkeypatch.setattr(obtaining, "uses_bfloat16", lambda device: True)
    train()
    errors = capsys.readouterr().err
    assert "from other settings, arithmetic" in errors and "resumes" not in errors


def test_a_resumed_run_goes_on_with_the_curve_that_it_began(train, saved, capsys):
    resumed = train(evaluation={"points": 5, "validation_windows": 3})
    assert "resumes at step 15" in capsys.readouterr().err and resumed == train()


def test_a_full_disk_is_named_and_leaves_the_last_checkpoint(train, saved, capsys, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(StudyError, match=f"No room on the disk for {saved}"):
            train()
    capsys.readouterr()
    assert train() == train()
    assert "resumes at step 15" in capsys.readouterr().err


def start(prepared, folder, environment=(), **training):
    shutil.copytree(prepared, folder, dirs_exist_ok=True)
    request = asdict(study_with(training=training).cells[0].run)
    job = {"study": "results/tiny", "request": request, "seed": 0, "threads": 1, "title": "t"}
    return subprocess.Popen(
        [sys.executable, ROOT / "workflow/scripts/train.py", json.dumps(job)],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(ROOT / "src"), **dict(environment)},
        stderr=subprocess.PIPE,
        text=True,
    )


def finish(process):
    errors = process.communicate(timeout=600)[1]
    assert process.returncode == 0, errors
    return errors


def files_in(folder):
    return {f.relative_to(folder): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


@pytest.mark.deployment
def test_signals_fail_the_job_and_change_no_byte_of_the_result(prepared, tmp_path):
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    finish(start(prepared, whole, steps=700))
    for number, direction in [(signal.SIGKILL, "forward"), (signal.SIGTERM, "reversed")]:
        process = start(prepared, broken, steps=700)
        while not list(broken.glob(f"{STORE}/checkpoints/*/{direction}.safetensors")):
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(number)
        process.communicate()
        assert process.returncode != 0 and not (broken / STORE / "runs").exists()
    assert "reversed.safetensors resumes" in finish(start(prepared, broken, steps=700))
    assert files_in(broken) == files_in(whole)


def test_two_ranks_train_as_one_does_even_under_slurm(prepared, tmp_path):
    """These variables make Lightning, left to itself, start one rank on half of the data."""
    slurm = {"SLURM_NTASKS": "1", "SLURM_JOB_NAME": "a", "SLURM_JOB_ID": "1", "SLURM_PROCID": "0"}
    finish(start(prepared, tmp_path, slurm, devices=2))

    def result(folder, **training):
        with contextlib.chdir(shutil.copytree(prepared, folder, dirs_exist_ok=True)):
            study = study_with(training=training)
            runs = jobs.scored(study)[0]["runs"]
            stored = jobs.find_run(study.store, study.cells[0].run, 0)
            return runs, [load_file(stored.file(f"{r['direction']}.safetensors")) for r in runs]

    (two, weights), (one, alone) = result(tmp_path), result(tmp_path / "one")
    halves = result(tmp_path / "half", batch_size=4)[0]
    for run, single, half, ours, theirs in zip(two, one, halves, weights, alone, strict=True):
        assert run["tokens_seen"] == single["tokens_seen"]
        assert run["bits_per_byte"] == pytest.approx(single["bits_per_byte"], rel=1e-5)
        assert run["bits_per_byte"] != pytest.approx(half["bits_per_byte"], rel=1e-3)
        assert torch.allclose(ours["embedding"], theirs["embedding"], atol=1e-2)
