"""The environment for GPUs builds, and can load every job that runs in it."""

import pytest

import smoke
from reversal_invariance.measurement.requests import (
    MeasurementRequest,
    RandomCheckRequest,
    ScoreRequest,
)
from reversal_invariance.training.requests import RunRequest
from samples import ROOT

pytestmark = pytest.mark.deployment


def test_the_training_jobs_load_in_it(tmp_path):
    prefix = tmp_path / "env"
    smoke.run(["conda", "env", "create", "-p", prefix, "-f", ROOT / "envs/training-cuda.yaml"])
    for kind in (RunRequest, ScoreRequest, MeasurementRequest, RandomCheckRequest):
        code = f"from reversal_invariance.study import job, work; print(work.load({kind.MAKER!r}))"
        printed = smoke.run([prefix / "bin/python", "-c", code], PYTHONPATH=str(ROOT / "src"))
        assert "<function" in printed
