"""Counts the k-grams of a stored corpus."""

from reversal_invariance.corpus.documents import sample_documents
from reversal_invariance.corpus.requests import DOCUMENTS
from reversal_invariance.corpus.settings import SPLITS
from reversal_invariance.corpus.synthetic.kinds import build_process
from reversal_invariance.measurement.information import symbols
from reversal_invariance.measurement.information.measure import measure
from reversal_invariance.measurement.requests import KgramRequest
from reversal_invariance.store.folder import Store
from reversal_invariance.tokenization.bpe import load_tokenizer


def count_kgrams(store: Store, request: KgramRequest) -> None:
    synthetic = request.corpus.source.process
    texts = sample_documents(store.file(request.corpus, DOCUMENTS), SPLITS, request.max_mb)
    if request.tokenizers:
        tokenizer = load_tokenizer(store.file(request.tokenizers, "forward.json"))
        stream = symbols.tokens(texts, tokenizer)
    else:
        stream = symbols.READERS[request.symbol](texts)
    del texts
    process = build_process(synthetic) if synthetic else None
    store.write_rows(request, measure(stream, request.max_order, request.alpha, process))
