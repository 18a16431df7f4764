"""What a job asks of a machine, from the values that it has yet to make."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from reversal_invariance.corpus.requests import CorpusRequest
from reversal_invariance.measurement.register import MEASUREMENTS
from reversal_invariance.measurement.requests import (
    KgramRequest,
    MeasurementRequest,
    PretrainedRequest,
    ScoreRequest,
)
from reversal_invariance.models.cards import visible_cards
from reversal_invariance.models.requests import FamilyRequest
from reversal_invariance.store.folder import Store
from reversal_invariance.store.request import Request
from reversal_invariance.study.batches import run_of
from reversal_invariance.study.job import Job
from reversal_invariance.study.needs import (
    START_MINUTES,
    Needs,
    megabytes_of,
    needs_of,
    needs_of_published,
)
from reversal_invariance.study.readiness import needs_transformers
from reversal_invariance.tokenization.requests import (
    ConvergenceRequest,
    ReversalRequest,
    StabilityRequest,
    TokenizerRequest,
)
from reversal_invariance.training.requests import RunRequest
from reversal_invariance.windows.requests import PassagesRequest, WindowsRequest

_LEAST_MEGABYTES, _DATA_MINUTES = 2000, 20
# While a job waits for two cores, one stands idle. Only a corpus this large makes up for that.
_MEGABYTES_FOR_TWO_THREADS = 50


class Resources(NamedTuple):
    megabytes: float = _LEAST_MEGABYTES
    minutes: float = 0  # beyond those for starting
    threads: int = 1
    gpus: int = 0
    local_gpus: int = 0  # on a machine that has some


def _threads(size: float) -> int:
    return 1 if 0 < size < _MEGABYTES_FOR_TWO_THREADS else 2


def _of_tokenizers(request: TokenizerRequest, size: float) -> Resources:
    sample = min(size, request.settings.training_mb)
    return Resources(_LEAST_MEGABYTES + 25 * sample, 0.25 * sample)


def _of_convergence(request: ConvergenceRequest, size: float) -> Resources:
    samples = request.sweep.training_mb
    return Resources(_LEAST_MEGABYTES + 25 * min(size, max(samples)), sum(samples) + 0.004 * size)


def _of_kgrams(request: KgramRequest, size: float) -> Resources:
    sample = min(size, request.max_mb)
    return Resources(1000 + 30 * sample, request.max_mb / 10 + 0.002 * size)


# From a request, and the megabytes of its corpus.
_BY_TEXT: dict[type, Callable[[Any, float], Resources]] = {
    CorpusRequest: lambda _, size: Resources(minutes=0.02 * size),
    ReversalRequest: lambda _, size: Resources(minutes=0.08 * size),
    TokenizerRequest: _of_tokenizers,
    StabilityRequest: lambda _, size: Resources(minutes=0.04 * size),
    ConvergenceRequest: _of_convergence,
    KgramRequest: _of_kgrams,
    WindowsRequest: lambda _, size: Resources(minutes=0.06 * size, threads=_threads(size)),
    PassagesRequest: lambda _, size: Resources(minutes=0.01 * size, threads=_threads(size)),
}


def _of_model(needs: Needs, times: int = 1) -> Resources:
    gpus = (needs.gpus, needs.local_gpus)
    return Resources(needs.megabytes, times * needs.minutes, needs.threads, *gpus)


def resources_of(store: Store, request: Request) -> Resources:
    if by_text := _BY_TEXT.get(type(request)):
        return by_text(request, megabytes_of(store, request) or 0)
    if isinstance(request, RunRequest):
        return _of_model(needs_of(store, request))
    if isinstance(request, ScoreRequest):
        return _of_model(needs_of(store, request.run, request.windows))
    if isinstance(request, MeasurementRequest):
        scores = request.scores
        each = _of_model(needs_of(store, scores.run, scores.windows), len(request.pairs))
        reads_weights = MEASUREMENTS[request.name].reads_weights
        return each._replace(threads=1) if reads_weights else Resources(minutes=each.minutes)
    if isinstance(request, PretrainedRequest):
        return _of_model(needs_of_published(store, request))._replace(threads=4)
    return Resources(6000) if isinstance(request, FamilyRequest) else Resources()


def kind_of_machine(store: Store, request: Request) -> object:
    """Equal for values that can share a job. Scores go with their run."""
    request = run_of(request) or request
    asked = resources_of(store, request)
    local_gpus = asked.local_gpus if visible_cards() else 0
    return asked.threads, asked.gpus, local_gpus, needs_transformers(request)


def resources_of_job(store: Store, job: Job) -> Resources:
    each = [resources_of(store, item.request) for item in job.items] or [Resources()]
    is_data = any(type(item.request) in _BY_TEXT for item in job.items)
    minutes = START_MINUTES + is_data * _DATA_MINUTES + sum(one.minutes for one in each)
    most = Resources(*map(max, zip(*each, strict=True)))
    return most._replace(megabytes=math.ceil(most.megabytes), minutes=math.ceil(minutes))
