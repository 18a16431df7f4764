"""Makes the tokenizers that the store keeps, and the measurements of them."""

import sys
from pathlib import Path

from reversal_invariance.corpus.cautions import grown_vocabulary
from reversal_invariance.corpus.documents import read_texts, sample_documents
from reversal_invariance.corpus.passages import resample
from reversal_invariance.corpus.requests import DOCUMENTS
from reversal_invariance.corpus.reversal import in_direction
from reversal_invariance.corpus.settings import HELD_OUT, SPLITS
from reversal_invariance.errors import StudyError
from reversal_invariance.store.downloads import Download, DownloadRequest, fetch
from reversal_invariance.store.files import Record, copy, write_record
from reversal_invariance.store.folder import Store
from reversal_invariance.store.hub import TOKENIZER, Repository
from reversal_invariance.store.request import MANIFEST
from reversal_invariance.tokenization.alignment import ALIGNMENT_MB, align, load_aligned
from reversal_invariance.tokenization.bpe import save_tokenizer
from reversal_invariance.tokenization.convergence import sweep_vocabularies
from reversal_invariance.tokenization.external import read_external
from reversal_invariance.tokenization.pair import TokenizerPair
from reversal_invariance.tokenization.pairings import Lesson, symbol_pair, train_tokenizers
from reversal_invariance.tokenization.pieces import PATTERNS
from reversal_invariance.tokenization.requests import (
    TOKENIZER_FILES,
    ConvergenceRequest,
    StabilityRequest,
    TokenizerRequest,
)
from reversal_invariance.tokenization.stability import measure_stability
from reversal_invariance.tokenization.violations import attribute_violations

_ATTRIBUTION_MB = 1
# Every point of a sweep is aligned and measured on the same text, so only the training text varies.
_ALIGNING_MB, _HELD_OUT_MB = 0.5, 0.25


def download(store: Store, request: DownloadRequest) -> None:
    """Fetch a published tokenizer or model, and pin its commit and its files."""
    manifest = fetch(request)
    file = Repository(request.place, manifest["revision"]).file(TOKENIZER)
    manifest["vocab_size"] = read_external(file, leading_space=True).get_vocab_size()
    with store.writing(request) as folder:
        write_record(folder / MANIFEST, manifest)


def _external_pair(download: Download, documents: Path) -> TokenizerPair:
    """Tried on a sample here. All the text is checked as it is cut into windows."""
    tokenizer = read_external(download.files[TOKENIZER], leading_space=False)
    pair = TokenizerPair(tokenizer, tokenizer, "token")
    try:
        pair.encode(sample_documents(documents, SPLITS, ALIGNMENT_MB))
    except StudyError as error:
        raise StudyError(f"{download.place}: {error}") from None
    return pair


def _training_text(store: Store, request: TokenizerRequest, megabytes: float) -> list[str]:
    documents = store.file(request.corpus, DOCUMENTS)
    if request.sample:
        size = store.manifest(request.corpus)["splits"]["train"]["bytes"]
        texts = resample(documents, size, megabytes, request.sample)
    else:
        texts = sample_documents(documents, ["train"], megabytes)
    return in_direction(texts, request.direction)


def _pair(store: Store, request: TokenizerRequest) -> TokenizerPair:
    corpus, settings = request.corpus, request.settings
    alphabet = store.manifest(corpus)["alphabet"]
    if corpus.source.synthetic:
        return symbol_pair(alphabet)
    if request.external:
        return _external_pair(Download(store, request.external), store.file(corpus, DOCUMENTS))
    texts = _training_text(store, request, settings.training_mb)
    shape = (settings.vocab_size, request.reversal, settings.segmentation)
    pair = train_tokenizers(request.pairing, texts, alphabet, *shape)
    if settings.uses("vocab_size") and pair.vocab_size > settings.vocab_size:
        grown = grown_vocabulary(corpus.source.name, settings.vocab_size, pair.vocab_size)
        print(f"Caution: {grown.text}", file=sys.stderr)
    return pair


def train(store: Store, request: TokenizerRequest) -> None:
    """Train a pair of tokenizers on the training split, or take an external one, and find π."""
    with store.writing(request) as folder:
        if request.original:
            for file in request.original.files_in(store):
                copy(file, folder / file.name)
            return
        pair = _pair(store, request)
        forward, backward, alignment = (folder / name for name in TOKENIZER_FILES)
        save_tokenizer(pair.forward, forward)
        save_tokenizer(pair.reversed, backward)
        saved = TokenizerPair.load([forward, backward], request.reversal)
        found = align(saved, _training_text(store, request, ALIGNMENT_MB))
        write_record(
            alignment, {"permutation": found.permutation.tolist(), "matched_by": found.matched_by}
        )


def check_stability(store: Store, request: StabilityRequest) -> None:
    tokenizers, documents = request.tokenizers, store.file(request.corpus, DOCUMENTS)
    pair, found = load_aligned(tokenizers.files_in(store), tokenizers.reversal)
    row = measure_stability(pair, found, read_texts(documents, HELD_OUT))
    sample = sample_documents(documents, HELD_OUT, _ATTRIBUTION_MB)
    causes = list(attribute_violations(pair, found.permutation, sample))
    store.write_rows(request, {"tokenizers": [row], "violations": causes})


def sweep(store: Store, request: ConvergenceRequest) -> None:
    documents, sizes = store.file(request.corpus, DOCUMENTS), sorted(request.sweep.vocab_sizes)
    alphabet = store.manifest(request.corpus)["alphabet"]
    aligning = sample_documents(documents, ["train"], _ALIGNING_MB)
    held_out = sample_documents(documents, HELD_OUT, _HELD_OUT_MB)
    rows: list[Record] = []
    previous = None
    for megabytes in sorted(request.sweep.training_mb):
        training = sample_documents(documents, ["train"], megabytes)
        if training != previous:
            lesson = Lesson(training, alphabet, request.reversal, PATTERNS[request.segmentation])
            rows += sweep_vocabularies(lesson, aligning, held_out, sizes)
        previous = training
    store.write_rows(request, {"convergence": rows})
