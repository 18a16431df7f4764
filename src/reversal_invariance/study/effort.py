"""How long each job takes, in seconds of one core of a reference machine.

The figures are fitted to the times of jobs on the machine that docs/performance.md names. They
weigh the jobs for the progress display, and `forecast.py` scales them to the machine at hand.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from reversal_invariance.corpus.settings import DIRECTIONS, MEGABYTE
from reversal_invariance.measurement.register import MEASUREMENTS
from reversal_invariance.models import cost
from reversal_invariance.models.settings import Architecture
from reversal_invariance.store import requests
from reversal_invariance.store.paths import Store
from reversal_invariance.store.requests import Request, RunRequest, ScoreRequest
from reversal_invariance.study.design import Study
from reversal_invariance.study.ladders import shorter_rungs
from reversal_invariance.study.needs import counts_of, needs_of_published, text_bytes, vocabulary_of
from reversal_invariance.tokenization.settings import STABLE_PAIRINGS

# Starting any job; Snakemake's start, the tables and the report; and drawing one figure.
LAUNCH, _TABLES, _FIGURE = 0.6, 12, 0.85
_SECONDS_PER_STEP, _FLOPS_PER_SECOND = 0.006, 4.5e10
# Scoring a token, against training on it.
_SCORING_SHARE = 0.28
# Seconds for each megabyte of the corpus, and of the sample that tokenizers learn from.
_BY_CORPUS = {
    requests.CorpusRequest: 0.1,
    requests.ReversalRequest: 0.1,
    requests.WindowsRequest: 1.0,
    requests.PassagesRequest: 0.05,
    requests.StabilityRequest: 0.4,
    requests.KgramRequest: 0.3,
}
_BY_SAMPLE, _BY_SAMPLE_OF_TWO = 0.4, 2
_RANDOM_CHECKS = 25
_BY_COUNTED_TOKEN = 5e-7
# The checks of a pair in float64, as so many windows scored, and the passes that spans take.
_THEOREM_WINDOWS, _SPAN_PASSES = 2500, 5


class Step(NamedTuple):
    """All that decides how long a step of training takes."""

    shape: Architecture
    vocab_size: int
    batch_size: int
    counts: cost.Counts

    def __hash__(self) -> int:
        """A shape holds a dict."""
        return hash((self.vocab_size, self.batch_size, self.counts))

    @property
    def seconds(self) -> float:
        per_token = cost.flops_per_token(self.shape, self.vocab_size, self.counts)
        flops = self.batch_size * self.shape.context * per_token
        return _SECONDS_PER_STEP + flops / _FLOPS_PER_SECOND


class Effort(NamedTuple):
    """`steps` counts scoring too, as the steps of training that would take as long."""

    other: float
    step: Step | None = None
    steps: float = 0

    @property
    def seconds(self) -> float:
        return self.other + (self.steps * self.step.seconds if self.step else 0)


class Efforts:
    """What `store` holds, by default the study's own, tells the sizes of models more exactly."""

    def __init__(self, study: Study, store: Store | None = None) -> None:
        self._study, self._store, self._rungs = study, store or study.store, shorter_rungs(study)
        self._megabytes: dict[str, float] = {}

    def _size(self, request: Request) -> float:
        """Of the corpus that it reads. One of unknown size counts as empty."""
        corpus = requests.corpus_of(request)
        if corpus.key not in self._megabytes:
            self._megabytes[corpus.key] = (text_bytes(corpus.source) or 0) / MEGABYTE
        return self._megabytes[corpus.key]

    def _of_model(self, run: RunRequest, steps: float, windows: float) -> Effort:
        """So many steps and scored windows, for each model of the run."""
        store, batch_size = self._store, run.training.batch_size
        step = Step(run.architecture, vocabulary_of(store, run), batch_size, counts_of(store, run))
        models = len(DIRECTIONS) if run.kind == "pair" else 1
        return Effort(LAUNCH, step, models * (steps + _SCORING_SHARE * windows / batch_size))

    def _of_data(self, request: Request) -> float:
        size = self._size(request)
        if isinstance(request, requests.TokenizerRequest):
            is_learned = not request.original and not request.corpus.source.synthetic
            rate = _BY_SAMPLE if request.pairing in STABLE_PAIRINGS else _BY_SAMPLE_OF_TWO
            return is_learned * rate * min(size, request.settings.training_mb)
        if isinstance(request, requests.ConvergenceRequest):
            return sum(
                _BY_SAMPLE_OF_TWO * (1 + 3 * min(size, mb)) for mb in request.sweep.training_mb
            )
        if isinstance(request, requests.KgramRequest):
            size = min(size, request.max_mb)
        return _BY_CORPUS[type(request)] * size

    def of(self, request: Request, seed: int | None = None) -> Effort:
        if isinstance(request, RunRequest):
            shorter = self._rungs.get((request.key, seed or 0))
            steps = request.training.steps - (shorter.training.shared_steps if shorter else 0)
            curve = (request.curve.points + 1) * request.curve.validation_windows
            return self._of_model(request, steps, curve)
        if isinstance(request, ScoreRequest):
            return self._of_model(request.run, 0, 2 * request.windows)
        if isinstance(request, requests.MeasurementRequest):
            if request.name == "baseline":
                training = request.scores.run.training
                read = (
                    training.steps * training.batch_size * request.scores.run.architecture.context
                )
                return Effort(LAUNCH + len(request.pairs) * _BY_COUNTED_TOKEN * read)
            if not MEASUREMENTS[request.name].reads_weights:
                return Effort(LAUNCH)
            tested = request.scores.windows
            spans = _SPAN_PASSES * min(tested, request.settings.get("span_windows", 0))
            windows = spans or (tested + _THEOREM_WINDOWS) / len(DIRECTIONS)
            pairs = len(request.pairs if spans else request.seeds)
            return self._of_model(request.scores.run, 0, pairs * windows)
        if isinstance(request, requests.PretrainedRequest):
            flops = needs_of_published(self._store, request).flops
            return Effort(LAUNCH + flops / _FLOPS_PER_SECOND)
        if isinstance(request, requests.RandomCheckRequest):
            return Effort(_RANDOM_CHECKS)
        if isinstance(
            request, requests.DownloadRequest | requests.FamilyRequest | requests.WheelRequest
        ):
            return Effort(LAUNCH)
        return Effort(LAUNCH + self._of_data(request))

    def of_figures(self) -> float:
        return _FIGURE * len(self._study.figures)

    def of_ending(self) -> float:
        return _TABLES + self.of_figures()

    def _is_stored(self, request: Request, seed: int | None) -> bool:
        if isinstance(request, RunRequest):
            assert seed is not None
            return Path(self._store.receipt(request, seed)).exists()
        files = self._store.files(request) if seed is None else [self._store.rows(request, seed)]
        return all(Path(file).exists() for file in files)

    def remaining(self) -> Iterator[tuple[Request, Effort]]:
        """The jobs that the whole study needs, and whose values the store lacks."""
        entries = [*self._study.reversals(), *self._study.measured()]
        pending, seen = [(entry.request, entry.seed) for entry in entries], set()
        for request, seed in pending:
            if (request.key, seed) in seen or self._is_stored(request, seed):
                continue
            seen.add((request.key, seed))
            yield request, self.of(request, seed)
            if isinstance(request, ScoreRequest):
                pending.append((request.run, seed))
                pending += [(request.passages, None)] if request.passages else []
            elif not isinstance(request, requests.MeasurementRequest):
                pending += [(part, None) for part in request.parts()]
