from reversal_invariance.corpus.documents import sample_documents
from reversal_invariance.corpus.settings import HELD_OUT
from reversal_invariance.measurement.verification.landscapes import compare_landscapes
from reversal_invariance.measurement.verification.random_weights import (
    check_every_scheme,
    make_probe,
)
from reversal_invariance.store.paths import Store
from reversal_invariance.store.requests import DOCUMENTS, RandomCheckRequest
from reversal_invariance.study.command import run

_SAMPLE_MB = 0.1


def main(study: str, request: RandomCheckRequest) -> None:
    """Check Lemma 4.3, Theorem 4.5 and Corollary 4.6 on random weights, for every scheme."""
    store = Store(study)
    documents = store.file(request.corpus, DOCUMENTS)
    training = sample_documents(documents, ["train"], _SAMPLE_MB)
    probe = make_probe(training, sample_documents(documents, HELD_OUT, _SAMPLE_MB))
    checks = {"invariance": list(check_every_scheme(probe))}
    store.write_rows(request, checks | compare_landscapes(probe))


if __name__ == "__main__":
    run(main)
