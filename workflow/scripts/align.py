from pathlib import Path
from typing import Any

from reversal_invariance.command import run
from reversal_invariance.corpus.settings import HELD_OUT
from reversal_invariance.corpus.store import read_texts, sample_documents
from reversal_invariance.storage import write_record
from reversal_invariance.tokenization.alignment import ALIGNMENT_MB, align
from reversal_invariance.tokenization.pair import Pair
from reversal_invariance.tokenization.stability import measure_stability
from reversal_invariance.tokenization.violations import attribute_violations

_ATTRIBUTION_MB = 1


def main(
    documents: Path,
    tokenizers: list[Path],
    unit: str,
    labels: dict[str, Any],
    alignment: Path,
    stability: Path,
) -> None:
    """Find π on training text, and measure Eq. 3 on held-out text."""
    pair = Pair.load(tokenizers, unit)
    found = align(pair, sample_documents(documents, ["train"], ALIGNMENT_MB))
    write_record(
        alignment, {"permutation": found.permutation.tolist(), "matched_by": found.matched_by}
    )
    row = measure_stability(pair, found, read_texts(documents, HELD_OUT))
    sample = sample_documents(documents, HELD_OUT, _ATTRIBUTION_MB)
    causes = attribute_violations(pair, found.permutation, sample)
    write_record(
        stability, {"tokenizers": [labels | row], "violations": [labels | row for row in causes]}
    )


if __name__ == "__main__":
    run(main)
