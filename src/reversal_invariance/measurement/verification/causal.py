"""What the causal reading of Theorem 4.5 costs a trained model."""

from reversal_invariance.measurement.verification.invariance import causal_candidates
from reversal_invariance.models.network import Network
from reversal_invariance.models.scoring import held_out_loss
from reversal_invariance.windows.files import Windows


def mapped_loss(
    forward: Network, windows: Windows, validation_windows: int, test_windows: int
) -> float | None:
    """Bits per byte of Ψ(θ) on reversed test text, for the Ψ that does best on validation text."""
    if forward.obstacle_to_mirroring():
        return None

    def validation_loss(model: Network) -> float:
        loss = held_out_loss(model, windows, "validation", "reversed", validation_windows)
        return loss or float("inf")

    candidates = map(forward.with_state, causal_candidates(forward, windows.permutation))
    best = min(candidates, key=validation_loss)
    return held_out_loss(best, windows, "test", "reversed", test_windows)
