from pathlib import Path

from reversal_invariance.command import run
from reversal_invariance.corpus.settings import HELD_OUT
from reversal_invariance.corpus.store import sample_documents
from reversal_invariance.storage import read_record, write_record
from reversal_invariance.tokenization.convergence import sweep_vocabularies
from reversal_invariance.tokenization.settings import StabilitySweep

# Every point is aligned and measured on the same text, so that only the training text varies.
_ALIGNING_MB, _HELD_OUT_MB = 0.5, 0.25


def main(
    documents: Path, manifest: Path, unit: str, sweep: StabilitySweep, convergence: Path
) -> None:
    """Measure Eq. 3 as the vocabulary and the tokenizers' training text grow."""
    corpus = read_record(manifest)
    aligning = sample_documents(documents, ["train"], _ALIGNING_MB)
    held_out = sample_documents(documents, HELD_OUT, _HELD_OUT_MB)
    rows, previous = [], None
    for megabytes in sorted(sweep.training_mb):
        training = sample_documents(documents, ["train"], megabytes)
        if training != previous:
            points = sweep_vocabularies(
                training, aligning, held_out, corpus["alphabet"], unit, sorted(sweep.vocab_sizes)
            )
            rows += [{"corpus": corpus["corpus"]} | point for point in points]
        previous = training
    write_record(convergence, {"convergence": rows})


if __name__ == "__main__":
    run(main)
