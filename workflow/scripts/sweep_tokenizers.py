from reversal_invariance.corpus.documents import sample_documents
from reversal_invariance.corpus.settings import HELD_OUT
from reversal_invariance.store.files import Record, read_record
from reversal_invariance.store.paths import Store
from reversal_invariance.store.requests import DOCUMENTS, MANIFEST, ConvergenceRequest
from reversal_invariance.study.command import run
from reversal_invariance.tokenization.convergence import sweep_vocabularies
from reversal_invariance.tokenization.pairings import Lesson
from reversal_invariance.tokenization.pieces import PATTERNS

# Every point is aligned and measured on the same text, so that only the training text varies.
_ALIGNING_MB, _HELD_OUT_MB = 0.5, 0.25


def main(study: str, request: ConvergenceRequest) -> None:
    """Measure Eq. 3 as the vocabulary and the tokenizers' training text grow."""
    store, sizes = Store(study), sorted(request.sweep.vocab_sizes)
    documents = store.file(request.corpus, DOCUMENTS)
    alphabet = read_record(store.file(request.corpus, MANIFEST))["alphabet"]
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


if __name__ == "__main__":
    run(main)
