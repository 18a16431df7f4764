"""Requests: all that decides a stored value, as far as it is known before any job runs.

A request's key names its folder in the store. So a value that exists is never out of date, and a
changed setting asks for another value without touching the old one.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

from reversal_invariance.corpus import settings as corpus_settings
from reversal_invariance.corpus.packages import PACKAGES, Wheel
from reversal_invariance.corpus.settings import COIN_FLIP, DIRECTIONS, SPLITS, Source, Split
from reversal_invariance.measurement.information import settings as information_settings
from reversal_invariance.measurement.verification import settings as verification_settings
from reversal_invariance.models.register import SCHEMES
from reversal_invariance.models.settings import Architecture
from reversal_invariance.settings import decisive
from reversal_invariance.store.digest import key_of
from reversal_invariance.store.files import Record
from reversal_invariance.tokenization import settings as tokenization_settings
from reversal_invariance.tokenization.settings import (
    SPACE_BEFORE,
    StabilitySweep,
    TokenizerSettings,
)
from reversal_invariance.training import settings as training_settings
from reversal_invariance.training.experiments import settings as experiment_settings
from reversal_invariance.training.experiments.settings import TaskChoice
from reversal_invariance.training.settings import CurveSettings, Training

ROWS = "rows.json"
MANIFEST = "manifest.json"
DOCUMENTS = "documents.parquet"
WHEEL = "package.whl"
PASSAGES = "passages.npz"


class Request:
    FOLDER: ClassVar[str]
    FILES: ClassVar[tuple[str, ...]] = (ROWS,)

    def decided_by(self) -> list[Any]:
        """The revision of the code that makes the value, then requests and settings."""
        raise NotImplementedError

    @cached_property
    def key(self) -> str:
        return self._digest()

    def _digest(self) -> str:
        parts = (p.key if isinstance(p, Request) else decisive(p) for p in self.decided_by())
        return key_of([self.FOLDER, *parts])

    def parts(self) -> list["Request"]:
        """The requests that this one builds on."""
        return [part for part in self.decided_by() if isinstance(part, Request)]


@dataclass(frozen=True)
class WheelRequest(Request):
    FOLDER, FILES = "wheels", (WHEEL,)
    wheel: Wheel

    def decided_by(self) -> list[Any]:
        return [self.wheel.sha256]


@dataclass(frozen=True)
class CorpusRequest(Request):
    FOLDER, FILES = "corpora", (DOCUMENTS, MANIFEST)
    source: Source
    split: Split
    content: str  # a digest of the source's files, which stands in for their paths

    @cached_property
    def original(self) -> "CorpusRequest | None":
        """Of a surrogate."""
        plain = replace(self.source, surrogate=None)
        return replace(self, source=plain) if self.source.surrogate else None

    @cached_property
    def wheel(self) -> WheelRequest | None:
        """That of a public corpus which has to be fetched."""
        wheel = self.source.package and not self.original and PACKAGES[self.source.package].wheel
        return WheelRequest(wheel) if wheel else None

    def decided_by(self) -> list[Any]:
        if self.original:
            return [corpus_settings.SURROGATE_REVISION, self.original, self.source.surrogate]
        splits = self.source.splits if self.source.dataset else None
        source = replace(self.source, path=None, splits=splits, reversal=None)
        return [
            corpus_settings.REVISION,
            source,
            self.split,
            self.content,
            *filter(None, [self.wheel]),
        ]


def corpus_of(request: Request) -> CorpusRequest:
    """The one that a request for data builds on."""
    return request if isinstance(request, CorpusRequest) else corpus_of(request.parts()[0])


@dataclass(frozen=True)
class DownloadRequest(Request):
    """A published tokenizer, or with `weights` its model too, as they were when first asked for."""

    FOLDER, FILES = "downloads", (MANIFEST,)
    REVISION = 1
    place: str
    revision: str | None
    weights: bool
    content: str  # a digest of files on disk, which stands in for their place

    def decided_by(self) -> list[Any]:
        return [self.REVISION, self.content or self.place, self.revision, self.weights]


@dataclass(frozen=True)
class TokenizerRequest(Request):
    FOLDER, FILES = "tokenizers", ("forward.json", "reversed.json", "alignment.json")
    corpus: CorpusRequest
    pairing: str
    reversal: str
    settings: TokenizerSettings
    external: DownloadRequest | None = None
    # If `reversed`, the reversed corpus stands in for the corpus, here and in all that follows.
    direction: str = "forward"
    sample: int = 0  # draws the text that they learn from. That of 0 is spread evenly.

    @cached_property
    def original(self) -> "TokenizerRequest | None":
        """A shuffled text has copies of these. They would give a coin flip an arrow."""
        if not self.corpus.original or self.corpus.source.surrogate == COIN_FLIP:
            return None
        return replace(self, corpus=self.corpus.original)

    def parts(self) -> list[Request]:
        return [*super().parts(), *([self.original] if self.original else [])]

    def decided_by(self) -> list[Any]:
        settings = None if self.corpus.source.synthetic else self.external or self.settings
        taught = [self.direction, self.sample]
        further = [] if taught == ["forward", 0] else taught
        revision = tokenization_settings.REVISION
        return [revision, self.corpus, self.pairing, self.reversal, settings, *further]


@dataclass(frozen=True)
class WindowsRequest(Request):
    FOLDER, FILES = "windows", (MANIFEST, *(f"{split}.bin" for split in SPLITS))
    tokenizers: TokenizerRequest
    context: int

    def decided_by(self) -> list[Any]:
        return [tokenization_settings.WINDOWS_REVISION, self.tokenizers]

    @cached_property
    def key(self) -> str:
        """The context is spelled out, so that a target can ask for one that no cell has."""
        return f"{self._digest()}/{self.context}"


@dataclass(frozen=True)
class PassagesRequest(Request):
    """About `limit` test windows, of text that is the same whatever the tokenizer."""

    FOLDER, FILES = "passages", (PASSAGES,)
    # Raise this when a change gives other passages, or other windows of them.
    REVISION = 1
    windows: WindowsRequest
    limit: int

    def decided_by(self) -> list[Any]:
        return [self.REVISION, self.windows, self.limit]


@dataclass(frozen=True)
class FamilyRequest(Request):
    """That a model which we did not write can make a fair pair, and its counts of parameters."""

    FOLDER = "families"
    REVISION = 1
    architecture: Architecture

    def decided_by(self) -> list[Any]:
        return [self.REVISION, self.architecture]


@dataclass(frozen=True)
class RunRequest(Request):
    """With a seed: a `pair`, a forward `twin` of one, or one model on an experiment's `task`.

    What it stores is a receipt, which names the run that has the right identity.
    """

    FOLDER = "receipts"
    kind: str
    windows: WindowsRequest | None  # a generated task has none
    architecture: Architecture
    training: Training
    curve: CurveSettings  # decides no weights, so a finished run keeps the curve that it has
    objective_code: str = ""  # a digest of the user's module
    task: TaskChoice | None = None

    def decided_by(self) -> list[Any]:
        task = self.task and [experiment_settings.REVISION, self.task]
        settings = [self.architecture, self.training, self.objective_code]
        return [training_settings.REVISION, self.kind, self.windows, task, *settings]

    @cached_property
    def vetting(self) -> FamilyRequest | None:
        """It must come before the run, and decides nothing of it."""
        return FamilyRequest(self.architecture) if self.architecture.is_external else None

    def parts(self) -> list[Request]:
        return [*super().parts(), *([self.vetting] if self.vetting else [])]

    @cached_property
    def ladder(self) -> str | None:
        """A key that it shares with its other budgets, if they have a trunk in common."""
        if self.task or not self.training.shared_steps:
            return None
        return replace(self, training=replace(self.training, steps=1)).key

    def trunk_name(self, windows: str, seed: int) -> str:
        """Of the folder that keeps that trunk. Like a run's, it follows the windows' content."""
        identity = self.identity(windows, seed)
        return key_of(identity | {"training": identity["training"] | {"steps": None}})

    def identity(self, windows: str, seed: int) -> Record:
        """All that decides the weights, given the digest of the training windows themselves."""
        return {
            "revision": training_settings.REVISION,
            "kind": self.kind,
            "architecture": decisive(self.architecture),
            "training": decisive(self.training),
            "objective_code": self.objective_code,
            "windows": windows,
            "seed": seed,
        }


@dataclass(frozen=True)
class ScoreRequest(Request):
    """With a seed: a run's loss on at most `windows` held-out windows, or its task's answers."""

    FOLDER = "scores"
    # Raise this when a change gives other scores for the same weights.
    REVISION = 1
    run: RunRequest
    windows: int
    split: str = "test"
    questions: int = 0  # test problems of each length, where they are drawn apart
    on_passages: bool = False
    is_crossed: bool = False  # then it is one of the two pairs that a seed has

    @cached_property
    def passages(self) -> PassagesRequest | None:
        """The pairs of a crossed cell have other windows, and must still score the same text."""
        if self.on_passages and self.run.windows:
            return PassagesRequest(self.run.windows, self.windows)
        return None

    def decided_by(self) -> list[Any]:
        further = [self.passages] if self.passages else []
        return [self.REVISION, self.run, self.windows, self.split, self.questions, *further]

    def with_tokenizers(self, direction: str, sample: int) -> "ScoreRequest":
        assert self.run.windows
        tokenizers = replace(self.run.windows.tokenizers, direction=direction, sample=sample)
        windows = replace(self.run.windows, tokenizers=tokenizers)
        return replace(self, run=replace(self.run, windows=windows))

    def pairs(self, seed: int) -> dict[str, "ScoreRequest"]:
        """Those that one seed of its cell has, by the text that their tokenizers learn from."""
        if not (self.is_crossed and self.run.windows):
            return {"forward": self}
        sample = seed if self.run.windows.tokenizers.settings.resample else 0
        return {direction: self.with_tokenizers(direction, sample) for direction in DIRECTIONS}


@dataclass(frozen=True)
class MeasurementRequest(Request):
    """One registered measurement of a cell, over all its seeds."""

    name: str
    revision: int
    scores: ScoreRequest
    seeds: list[int]
    validation_windows: int
    alpha: float
    settings: dict[str, int]  # those that only this measurement reads

    FOLDER = "measurements"

    @cached_property
    def pairs(self) -> list[tuple[ScoreRequest, int]]:
        """All that it reads, each with its seed."""
        return [(pair, seed) for seed in self.seeds for pair in self.scores.pairs(seed).values()]

    def decided_by(self) -> list[Any]:
        settings = [self.seeds, self.validation_windows, self.alpha, *self.settings.values()]
        scores = [pair for pair, _ in self.pairs] if self.scores.is_crossed else [self.scores]
        return [self.revision, self.name, *scores, *settings]

    @cached_property
    def key(self) -> str:
        """Its name says which rule makes it."""
        return f"{self.name}-{self._digest()}"


@dataclass(frozen=True)
class PretrainedRequest(Request):
    """The scores of a published model, or of a pair, on at most `windows` of test text."""

    FOLDER = "pretrained"
    # Raise these when a change gives other rows for the same model and text, or another gap.
    REVISION, GAP_REVISION = 1, 2
    corpus: CorpusRequest
    model: DownloadRequest
    reversed_model: DownloadRequest | None
    reversal: str | None
    corpus_reversal: str
    context: int
    windows: int
    alpha: float
    device: str  # changes only the rounding

    @property
    def downloads(self) -> list[DownloadRequest]:
        return [self.model, *([self.reversed_model] if self.reversed_model else [])]

    def decided_by(self) -> list[Any]:
        revisions = [self.REVISION, tokenization_settings.WINDOWS_REVISION]
        reversal = self.reversed_model and [self.reversal, self.corpus_reversal, self.GAP_REVISION]
        settings = [reversal, self.context, self.windows, self.alpha]
        return [revisions, self.corpus, *self.downloads, *settings]


@dataclass(frozen=True)
class ReversalRequest(Request):
    FOLDER, FILES = "reversals", (DOCUMENTS, ROWS)
    corpus: CorpusRequest
    reversal: str
    tokenizers: TokenizerRequest | None  # only to reverse by token

    def decided_by(self) -> list[Any]:
        return [corpus_settings.REVERSAL_REVISION, self.corpus, self.reversal, self.tokenizers]


@dataclass(frozen=True)
class StabilityRequest(Request):
    FOLDER = "stability"
    tokenizers: TokenizerRequest

    def decided_by(self) -> list[Any]:
        return [tokenization_settings.STABILITY_REVISION, self.tokenizers]


@dataclass(frozen=True)
class ConvergenceRequest(Request):
    FOLDER = "convergence"
    corpus: CorpusRequest
    reversal: str
    sweep: StabilitySweep
    segmentation: str = SPACE_BEFORE

    def decided_by(self) -> list[Any]:
        revisions = [tokenization_settings.REVISION, tokenization_settings.STABILITY_REVISION]
        further = [] if self.segmentation == SPACE_BEFORE else [self.segmentation]
        return [revisions, self.corpus, self.reversal, self.sweep, *further]


@dataclass(frozen=True)
class KgramRequest(Request):
    FOLDER = "kgrams"
    corpus: CorpusRequest
    symbol: str
    tokenizers: TokenizerRequest | None  # only to count tokens
    max_mb: float
    max_order: int
    alpha: float

    def decided_by(self) -> list[Any]:
        settings = [self.symbol, self.max_mb, self.max_order, self.alpha]
        return [information_settings.REVISION, self.corpus, self.tokenizers, *settings]


@dataclass(frozen=True)
class RandomCheckRequest(Request):
    FOLDER = "random-checks"
    corpus: CorpusRequest

    def decided_by(self) -> list[Any]:
        revisions = [tokenization_settings.REVISION, training_settings.REVISION]
        return [verification_settings.REVISION, revisions, self.corpus, list(SCHEMES)]
