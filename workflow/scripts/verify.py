from pathlib import Path
from typing import Any

from reversal_invariance.command import run
from reversal_invariance.corpus.settings import DIRECTIONS
from reversal_invariance.model.weights import load_model
from reversal_invariance.storage import write_record
from reversal_invariance.tokenization.windows import read_windows
from reversal_invariance.verification.invariance import Spans, check_invariance

_CANDIDATE_WINDOWS = 2048


def main(
    windows: Path, weights: list[Path], seeds: list[int], labels: dict[str, Any], checks: Path
) -> None:
    """Check Lemma 4.3 and Theorem 4.5 on the trained forward models of one cell."""
    data = read_windows(windows)
    spans = Spans(*(data.sample("test", direction, _CANDIDATE_WINDOWS) for direction in DIRECTIONS))
    rows = [
        row | labels | {"weights": "trained", "seed": seed}
        for seed, path in zip(seeds, weights, strict=True)
        for row in check_invariance(load_model(path), spans, data.permutation)
    ]
    write_record(checks, {"invariance": rows})


if __name__ == "__main__":
    run(main)
