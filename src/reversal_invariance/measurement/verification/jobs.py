"""Checks the theorems on random weights, with a sample of a stored corpus."""

from reversal_invariance.corpus.documents import sample_documents
from reversal_invariance.corpus.requests import DOCUMENTS
from reversal_invariance.corpus.settings import HELD_OUT
from reversal_invariance.measurement.requests import RandomCheckRequest
from reversal_invariance.measurement.verification.landscapes import compare_landscapes
from reversal_invariance.measurement.verification.random_weights import (
    check_every_scheme,
    make_probe,
)
from reversal_invariance.store.folder import Store

_SAMPLE_MB = 0.1


def check(store: Store, request: RandomCheckRequest) -> None:
    documents = store.file(request.corpus, DOCUMENTS)
    training = sample_documents(documents, ["train"], _SAMPLE_MB)
    probe = make_probe(training, sample_documents(documents, HELD_OUT, _SAMPLE_MB))
    checks = {"invariance": list(check_every_scheme(probe))}
    store.write_rows(request, checks | compare_landscapes(probe))
