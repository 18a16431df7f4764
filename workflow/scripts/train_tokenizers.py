import sys
from pathlib import Path

from reversal_invariance.corpus.cautions import grown_vocabulary
from reversal_invariance.corpus.documents import sample_documents
from reversal_invariance.corpus.passages import resample
from reversal_invariance.corpus.reversal import in_direction
from reversal_invariance.corpus.settings import SPLITS
from reversal_invariance.errors import StudyError
from reversal_invariance.store.downloads import Download
from reversal_invariance.store.files import copy, read_record, write_record
from reversal_invariance.store.hub import TOKENIZER
from reversal_invariance.store.paths import Store
from reversal_invariance.store.requests import DOCUMENTS, MANIFEST, TokenizerRequest
from reversal_invariance.study.command import run
from reversal_invariance.tokenization.alignment import ALIGNMENT_MB, align
from reversal_invariance.tokenization.bpe import save_tokenizer
from reversal_invariance.tokenization.external import read_external
from reversal_invariance.tokenization.pair import TokenizerPair
from reversal_invariance.tokenization.pairings import symbol_pair, train_tokenizers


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
        splits = read_record(store.file(request.corpus, MANIFEST))["splits"]
        texts = resample(documents, splits["train"]["bytes"], megabytes, request.sample)
    else:
        texts = sample_documents(documents, ["train"], megabytes)
    return in_direction(texts, request.direction)


def main(study: str, request: TokenizerRequest) -> None:
    """Train a pair of tokenizers on the training split, or take an external one, and find π."""
    store, settings = Store(study), request.settings
    if request.original:
        for files in zip(store.files(request.original), store.files(request), strict=True):
            copy(*map(Path, files))
        return
    documents = store.file(request.corpus, DOCUMENTS)
    alphabet = read_record(store.file(request.corpus, MANIFEST))["alphabet"]
    if request.corpus.source.synthetic:
        pair = symbol_pair(alphabet)
    elif request.external:
        pair = _external_pair(Download(store, request.external), documents)
    else:
        texts = _training_text(store, request, settings.training_mb)
        shape = (settings.vocab_size, request.reversal, settings.segmentation)
        pair = train_tokenizers(request.pairing, texts, alphabet, *shape)
        if settings.uses("vocab_size") and pair.vocab_size > settings.vocab_size:
            grown = (request.corpus.source.name, settings.vocab_size, pair.vocab_size)
            print(f"Caution: {grown_vocabulary(*grown).text}", file=sys.stderr)
    forward, backward, alignment = map(Path, store.files(request))
    save_tokenizer(pair.forward, forward)
    save_tokenizer(pair.reversed, backward)
    saved = TokenizerPair.load([forward, backward], request.reversal)
    found = align(saved, _training_text(store, request, ALIGNMENT_MB))
    write_record(
        alignment, {"permutation": found.permutation.tolist(), "matched_by": found.matched_by}
    )


if __name__ == "__main__":
    run(main)
