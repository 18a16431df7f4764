from pathlib import Path

from reversal_invariance.command import run
from reversal_invariance.corpus.settings import HELD_OUT
from reversal_invariance.corpus.store import sample_documents
from reversal_invariance.storage import write_record
from reversal_invariance.verification.landscapes import compare_landscapes
from reversal_invariance.verification.random_weights import check_every_scheme, make_probe

_SAMPLE_MB = 0.1


def main(documents: Path, checks: Path) -> None:
    """Check Lemma 4.3, Theorem 4.5 and Corollary 4.6 on random weights, for every scheme."""
    training = sample_documents(documents, ["train"], _SAMPLE_MB)
    held_out = sample_documents(documents, HELD_OUT, _SAMPLE_MB)
    probe = make_probe(training, held_out)
    write_record(
        checks, {"invariance": list(check_every_scheme(probe))} | compare_landscapes(probe)
    )


if __name__ == "__main__":
    run(main)
