from reversal_invariance.corpus.documents import read_texts, sample_documents
from reversal_invariance.corpus.settings import HELD_OUT
from reversal_invariance.store.paths import Store
from reversal_invariance.store.requests import DOCUMENTS, StabilityRequest
from reversal_invariance.study.command import run
from reversal_invariance.tokenization.alignment import load_aligned
from reversal_invariance.tokenization.stability import measure_stability
from reversal_invariance.tokenization.violations import attribute_violations

_ATTRIBUTION_MB = 1


def main(study: str, request: StabilityRequest) -> None:
    """Measure Eq. 3 on held-out text."""
    store, tokenizers = Store(study), request.tokenizers
    documents = store.file(tokenizers.corpus, DOCUMENTS)
    pair, found = load_aligned(store.files(tokenizers), tokenizers.reversal)
    row = measure_stability(pair, found, read_texts(documents, HELD_OUT))
    sample = sample_documents(documents, HELD_OUT, _ATTRIBUTION_MB)
    causes = list(attribute_violations(pair, found.permutation, sample))
    store.write_rows(request, {"tokenizers": [row], "violations": causes})


if __name__ == "__main__":
    run(main)
