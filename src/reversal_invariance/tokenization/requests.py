"""What the tokenization stage stores."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from reversal_invariance.corpus.requests import CorpusRequest
from reversal_invariance.corpus.settings import COIN_FLIP, REVERSAL_REVISION
from reversal_invariance.store.downloads import DownloadRequest
from reversal_invariance.store.folder import Store
from reversal_invariance.store.request import Item, Request, items
from reversal_invariance.tokenization.settings import (
    REVISION,
    SPACE_BEFORE,
    STABILITY_REVISION,
    StabilitySweep,
    TokenizerSettings,
)

TOKENIZER_FILES = ("forward.json", "reversed.json", "alignment.json")


@dataclass(frozen=True)
class TokenizerRequest(Request):
    """A pair of tokenizers, and π between them."""

    FOLDER, RULE, MAKER = "tokenizers", "train_tokenizers", "tokenization.jobs:train"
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

    def decided_by(self) -> list[Any]:
        settings = None if self.corpus.source.synthetic else self.external or self.settings
        taught = [self.direction, self.sample]
        further = [] if taught == ["forward", 0] else taught
        return [REVISION, self.corpus, self.pairing, self.reversal, settings, *further]

    def reads(self, seed: int | None) -> list[Item]:
        return items(self.corpus, self.external, self.original)

    def files_in(self, store: Store) -> list[Path]:
        return [store.file(self, name) for name in TOKENIZER_FILES]

    @property
    def label(self) -> str:
        direction = " reversed" if self.direction == "reversed" else ""
        sample = f" sample {self.sample}" if self.sample else ""
        return f"{self.corpus.label} {self.pairing}{direction}{sample}"


@dataclass(frozen=True)
class ReversalRequest(Request):
    """The reversed documents, and the corpus's row of corpora.csv."""

    FOLDER, RULE, MAKER = "reversals", "reverse_corpus", "tokenization.reversing:reverse_corpus"
    corpus: CorpusRequest
    reversal: str
    tokenizers: TokenizerRequest | None  # only to reverse by token

    def decided_by(self) -> list[Any]:
        return [REVERSAL_REVISION, self.corpus, self.reversal, self.tokenizers]

    def reads(self, seed: int | None) -> list[Item]:
        return items(self.corpus, self.tokenizers)

    @property
    def label(self) -> str:
        return f"{self.corpus.label} by {self.reversal}"


@dataclass(frozen=True)
class StabilityRequest(Request):
    """Eq. 3, measured on held-out text."""

    FOLDER, RULE, MAKER = "stability", "measure_text", "tokenization.jobs:check_stability"
    tokenizers: TokenizerRequest

    @property
    def corpus(self) -> CorpusRequest:
        return self.tokenizers.corpus

    def decided_by(self) -> list[Any]:
        return [STABILITY_REVISION, self.tokenizers]

    def reads(self, seed: int | None) -> list[Item]:
        return items(self.corpus, self.tokenizers)

    @property
    def label(self) -> str:
        return f"{self.tokenizers.label} stability"


@dataclass(frozen=True)
class ConvergenceRequest(Request):
    """Eq. 3 as the vocabulary and the tokenizers' training text grow."""

    FOLDER, RULE, MAKER = "convergence", "measure_text", "tokenization.jobs:sweep"
    corpus: CorpusRequest
    reversal: str
    sweep: StabilitySweep
    segmentation: str = SPACE_BEFORE

    def decided_by(self) -> list[Any]:
        further = [] if self.segmentation == SPACE_BEFORE else [self.segmentation]
        return [[REVISION, STABILITY_REVISION], self.corpus, self.reversal, self.sweep, *further]

    def reads(self, seed: int | None) -> list[Item]:
        return items(self.corpus)

    @property
    def label(self) -> str:
        return f"{self.corpus.label} convergence"
