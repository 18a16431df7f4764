"""Lemma 4.3 and Theorem 4.5 on the trained forward model of each seed's first pair."""

from reversal_invariance.corpus.settings import DIRECTIONS
from reversal_invariance.measurement.cell import TrainedCell
from reversal_invariance.measurement.verification.causal import mapped_loss
from reversal_invariance.measurement.verification.invariance import Spans, check_invariance
from reversal_invariance.store.files import Record

_CANDIDATE_WINDOWS = 2048


def measure(cell: TrainedCell) -> dict[str, list[Record]]:
    invariance, causal = [], []
    for seed, (pair, *_) in cell.pairs.items():
        windows, model, (forward, backward) = pair.windows, pair.model("forward"), pair.scores
        spans = Spans(*(windows.sample("test", d, _CANDIDATE_WINDOWS) for d in DIRECTIONS))
        rows = check_invariance(model, spans, windows.permutation)
        invariance += [row | {"seed": seed, "weights": "trained"} for row in rows]
        mapped = mapped_loss(model, windows, cell.validation_windows, pair.test_windows)
        causal.append(
            {
                "seed": seed,
                "forward_bits_per_byte": forward["bits_per_byte"],
                "mapped_bits_per_byte": mapped,
                "reversed_bits_per_byte": backward["bits_per_byte"],
            }
        )
    return {"invariance": invariance, "causal": causal}
