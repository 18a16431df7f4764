"""Lemma 4.3, and Theorem 4.5 under both of its readings."""

from collections.abc import Callable, Container, Iterator
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from reversal_invariance.measurement.verification.settings import MEASURED, NOT_RUN
from reversal_invariance.models import maps
from reversal_invariance.models.network import Network, Reading, State
from reversal_invariance.models.register import TRANSFORMER
from reversal_invariance.models.scoring import token_losses
from reversal_invariance.store.files import Record
from reversal_invariance.windows.files import PADDING, spread

Array = NDArray[np.int64]
_Losses = NDArray[np.float64]

_WINDOWS = 16
_READINGS = ("mirrored", "mirrored-as-written", "causal")


class Spans(NamedTuple):
    """τ(s) and τ_T(T(s)), a row for each span s, each from its own tokenizer."""

    forward: Array
    reversed: Array

    def where(self, keep: NDArray[np.bool_]) -> "Spans":
        return Spans(self.forward[keep], self.reversed[keep])

    def full(self) -> "Spans":
        return self.where(((self.forward != PADDING) & (self.reversed != PADDING)).all(axis=1))

    def stable(self, permutation: Array) -> "Spans":
        """The full rows that satisfy Eq. 3, the hypothesis of Theorem 4.5."""
        full = self.full()
        return full.where((full.reversed == permutation[full.forward[:, ::-1]]).all(axis=1))

    def sample(self, count: int, length: int) -> "Spans":
        """The starts of evenly spread rows. The start of a span is the end of its reversal."""
        rows = spread(len(self.forward), count)
        return Spans(self.forward[rows, :length], self.reversed[rows, -length:])


def causal_candidates(model: Network, permutation: Array) -> list[State]:
    """Every Ψ on offer: Φπ alone, with the paper's flip, and with the corrected one.

    The flips are known only for our own transformer.
    """
    state, pi = model.state_dict(), torch.tensor(permutation)
    flips = (maps.mirror_as_written, maps.mirror) if model.shape.family == TRANSFORMER else ()
    return [psi(model, state, pi) for psi in (maps.permute_vocabulary, *flips)]


def _mirrored(model: Network, tokens: Array, permutation: Array) -> _Losses:
    state = maps.mirror(model, model.state_dict(), torch.tensor(permutation))
    return token_losses(model.with_state(state), tokens, Reading.MIRRORED)


def _mirrored_as_written(model: Network, tokens: Array, permutation: Array) -> _Losses:
    state = maps.mirror_as_written(model, model.state_dict(), torch.tensor(permutation))
    return token_losses(model.with_state(state), tokens, Reading.MIRRORED_AS_WRITTEN)


def _permuted(model: Network, tokens: Array, permutation: Array) -> _Losses:
    state = maps.permute_vocabulary(model, model.state_dict(), torch.tensor(permutation))
    return token_losses(model.with_state(state), tokens)


def _row(check: str, differences: _Losses, original: _Losses) -> Record:
    finite = np.isfinite(differences).all()
    return {
        "check": check,
        "residual": float(np.abs(differences).max()) if finite else None,
        "loss_difference": float(differences.mean()) if finite else None,
        "windows": original.shape[0],
        "length": original.shape[1],
        "status": MEASURED,
    }


def wrong_permutation(permutation: Array) -> Array:
    """Sends every token to the image of its neighbour."""
    return np.roll(permutation, 1)


def _with_control(
    check: str, differences: Callable[[Array], _Losses], original: _Losses, permutation: Array
) -> Iterator[Record]:
    yield _row(check, differences(permutation), original)
    yield _row(f"{check}-control", differences(wrong_permutation(permutation)), original)


def _lemma(model: Network, tokens: Array, permutation: Array) -> Iterator[Record]:
    """Eq. 5, token by token. Where π is the identity, as under token reversal, another is drawn."""
    if np.array_equal(permutation, np.arange(len(permutation))):
        order = np.random.default_rng(0).permutation(len(permutation) - 1)
        permutation = permutation.copy()
        permutation[order] = np.roll(order, 1)
    original, relabelled = token_losses(model, tokens), permutation[tokens]
    yield from _with_control(
        "permutation", lambda pi: _permuted(model, relabelled, pi) - original, original, permutation
    )


def _obstacles(model: Network) -> dict[str, str]:
    """The checks of Theorem 4.5 that do not apply to this model, each with the reason."""
    if obstacle := model.obstacle_to_mirroring():
        return dict.fromkeys(_READINGS, f"It cannot be mirrored: {obstacle}.")
    if model.shape.family != TRANSFORMER:
        return {"mirrored-as-written": "Remark 4.4 is checked on our own position schemes."}
    return {}


def _theorem(
    model: Network, spans: Spans, permutation: Array, skipped: Container[str]
) -> Iterator[Record]:
    """Eq. 7."""
    original = token_losses(model, spans.forward)

    def mirrored(pi: Array) -> _Losses:
        return _mirrored(model, spans.reversed, pi) - original[:, ::-1]

    def as_written(pi: Array) -> _Losses:
        return _mirrored_as_written(model, spans.reversed, pi) - original[:, ::-1]

    def causal(pi: Array) -> _Losses:
        # The conditionals differ here, so only whole windows can be compared. The theorem needs
        # just one Ψ to work, so it gets the one that comes closest.
        mapped = (model.with_state(state) for state in causal_candidates(model, pi))
        means = ((token_losses(m, spans.reversed) - original).mean(axis=1) for m in mapped)
        return min(means, key=lambda differences: abs(differences.mean()))

    for check, differences in zip(_READINGS, (mirrored, as_written, causal), strict=True):
        if check not in skipped:
            yield from _with_control(check, differences, original, permutation)


def check_invariance(model: Network, spans: Spans, permutation: Array) -> list[Record]:
    """Every check and its control, at the full length and at a shorter one.

    In float64, but for an external family, whose code may round to float32 wherever it likes.
    """
    shape = model.shape
    model = model if shape.is_external else model.with_state(model.state_dict()).double()
    if not all(weight.isfinite().all() for weight in model.parameters()):
        return []  # It diverged, as runs.csv shows.
    full, stable, obstacles = spans.full(), spans.stable(permutation), _obstacles(model)
    rows: list[Record] = []
    for length in (shape.context, shape.context // 2 + 1):
        if len(full.forward):
            rows += _lemma(model, full.sample(_WINDOWS, length).forward, permutation)
        if len(stable.forward):
            rows += _theorem(model, stable.sample(_WINDOWS, length), permutation, obstacles)
    rows += ({"check": name, "status": NOT_RUN, "note": why} for name, why in obstacles.items())
    labels = {"precision": "float32" if shape.is_external else "float64"}
    if shape.family == TRANSFORMER:
        labels |= {"positions": shape.positions, "head": "tied" if shape.tied else "untied"}
    return [row | labels for row in rows]
