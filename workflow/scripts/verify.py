from pathlib import Path

from reversal_invariance.command import run
from reversal_invariance.corpus.settings import DIRECTIONS
from reversal_invariance.layout import CELL
from reversal_invariance.model.devices import find_device
from reversal_invariance.model.weights import load_model
from reversal_invariance.storage import read_record, write_record
from reversal_invariance.tokenization.windows import read_windows
from reversal_invariance.training.settings import Evaluation
from reversal_invariance.verification.causal import mapped_loss
from reversal_invariance.verification.invariance import Spans, check_invariance

_CANDIDATE_WINDOWS = 2048


def main(
    windows: Path,
    weights: list[Path],
    metrics: list[Path],
    evaluation: Evaluation,
    device: str,
    checks: Path,
) -> None:
    """Check Lemma 4.3 and Theorem 4.5 on the trained forward models of one cell."""
    data = read_windows(windows)
    spans = Spans(*(data.sample("test", direction, _CANDIDATE_WINDOWS) for direction in DIRECTIONS))
    invariance, causal = [], []
    for path, record in zip(weights, metrics, strict=True):
        model = load_model(path).to(find_device(device))
        forward, backward = read_record(record)["runs"]
        labels = {name: forward[name] for name in (*CELL, "seed")}
        rows = check_invariance(model, spans, data.permutation)
        invariance += [labels | row | {"weights": "trained"} for row in rows]
        losses = {
            "forward_bits_per_byte": forward["bits_per_byte"],
            "mapped_bits_per_byte": mapped_loss(model, data, evaluation),
            "reversed_bits_per_byte": backward["bits_per_byte"],
        }
        causal.append(labels | losses)
    write_record(checks, {"invariance": invariance, "causal": causal})


if __name__ == "__main__":
    run(main)
