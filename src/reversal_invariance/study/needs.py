"""What a training job needs of a machine, estimated from the config alone."""

import math
from typing import NamedTuple

from reversal_invariance.corpus.settings import DIRECTIONS, MEGABYTE
from reversal_invariance.model import cost
from reversal_invariance.objectives.settings import NLL
from reversal_invariance.study.design import Cell, Study
from reversal_invariance.study.experiments import Experiments, Run
from reversal_invariance.training.settings import Job

FLOAT_BYTES = 4
# Slow on purpose: a retry costs more than a generous request.
_FLOPS_PER_SECOND = {"cpu": 1e10, "gpu": 2e13}
_SECONDS_PER_STEP = 0.02
_START_MINUTES = 10
_LIBRARIES_MB = {"cpu": 1500, "gpu": 6000}
# Weights, gradient and two moments, a checkpoint's copies of them, and the pair's other model.
_COPIES_OF_WEIGHTS = 14
_LOGITS_AT_ONCE = 3 * 2048
_MOST_SYMBOLS = 52
_PASSES = 2


class Needs(NamedTuple):
    """For all the runs of one job."""

    parameters: int
    tokens: int
    flops: float
    megabytes: int
    minutes: int
    scoring_minutes: int
    gpus: int
    threads: int


def vocab_size(study: Study, corpus: str) -> int:
    """With the boundary token."""
    return 1 + (study.tokenizer.vocab_size if corpus in study.texts else _MOST_SYMBOLS)


def needs_of(study: Study, cell: Cell) -> Needs:
    job = study.job(cell, 0)
    passes = 1 if job.training.objective.kind == NLL else _PASSES
    return _needs(job, vocab_size(study, cell.corpus), len(DIRECTIONS), passes, study.threads)


def needs_of_run(study: Study, experiments: Experiments, run: Run) -> Needs:
    """An objective that takes more passes gets fewer steps, so every run costs what NLL does."""
    return _needs(experiments.job(run), experiments.vocab_size(run), 1, 1, study.threads)


def _needs(job: Job, vocabulary: int, runs: int, passes: int, threads: int) -> Needs:
    shape, training, evaluation = job.architecture, job.training, job.evaluation
    # `auto` asks a cluster for no GPU.
    device = "gpu" if training.device == "gpu" else "cpu"
    batch = training.batch_size * shape.context
    tokens = runs * training.steps * batch
    scored = (evaluation.points + 1) * evaluation.validation_windows + 2 * evaluation.test_windows
    per_token = passes * cost.flops_per_token(shape, vocabulary)
    # Scoring has no backward pass, but every rank does all of it, in float32.
    scoring = runs * scored * shape.context * per_token / _FLOPS_PER_SECOND[device]
    learning = tokens * per_token / training.devices / _FLOPS_PER_SECOND[device]
    learning += tokens / batch * _SECONDS_PER_STEP
    parameters = cost.parameters(shape, vocabulary)
    numbers = _COPIES_OF_WEIGHTS * parameters
    if device == "cpu":
        activations = cost.activations_per_token(shape)
        if training.objective.kind != NLL:
            activations = _PASSES * (activations + 3 * vocabulary)
        numbers += activations * batch // training.devices
        numbers += _LOGITS_AT_ONCE * vocabulary
    return Needs(
        parameters,
        tokens,
        float(tokens * per_token),
        training.devices * (_LIBRARIES_MB[device] + FLOAT_BYTES * numbers // MEGABYTE),
        _START_MINUTES + math.ceil((learning + scoring) / 60),
        _START_MINUTES + math.ceil(scoring / 60),
        training.devices if device == "gpu" else 0,
        threads * training.devices,
    )
