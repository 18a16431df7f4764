"""A published model's losses under each reading of Theorem 4.5, and on reordered text."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reversal_invariance.corpus.settings import DIRECTIONS
from reversal_invariance.measurement.intervals import Estimate
from reversal_invariance.measurement.pooling import (
    Floats,
    by_block_and_band,
    log_loss_by_block,
    ratio_by_block,
)
from reversal_invariance.measurement.pretrained.windows import PublishedPair
from reversal_invariance.measurement.verification.settings import MEASURED, NOT_RUN, TOLERANCES
from reversal_invariance.models.network import Network, Reading
from reversal_invariance.models.scoring import bits_per_byte, unpadded_losses
from reversal_invariance.store.files import Record
from reversal_invariance.tokenization.bpe import Ids
from reversal_invariance.training.objectives.units import with_units_swapped
from reversal_invariance.windows.files import PADDING, Windows

_MIRRORED = {"mirrored": Reading.MIRRORED, "unflipped": Reading.MIRRORED_AS_WRITTEN}
_NO_POSITIONS = "Position ids mean nothing to it, so this control leaves the mask as it is too."


class Scored(NamedTuple):
    """For each token of each window."""

    tokens: Ids
    nats: Floats
    widths: Ids

    def row(self, reading: str) -> Record:
        count, size = int((self.tokens != PADDING).sum()), int(self.widths.sum())
        loss = bits_per_byte(self.nats, size)
        losses = {"bits_per_byte": loss, "nats_per_token": loss and self.nats.sum() / count}
        sample = {"windows": len(self.tokens), "tokens": count, "bytes": size}
        return {"reading": reading, "status": MEASURED} | losses | sample

    def sums(self) -> list[Floats]:
        return [by_block_and_band(values) for values in (self.nats, self.widths)]


def _flipped(values: NDArray[Any], tokens: Ids) -> NDArray[Any]:
    """Each window's entries in the opposite order, with its padding left at the end."""
    lengths, index = (tokens != PADDING).sum(axis=1, keepdims=True), np.arange(tokens.shape[1])
    return np.take_along_axis(values, np.where(index < lengths, lengths - 1 - index, index), 1)


class Reader:
    """One model, and the windows of one corpus."""

    def __init__(self, model: Network, pair: PublishedPair, windows: Windows, limit: int) -> None:
        self._model, self._pair, self._windows, self._limit = model, pair, windows, limit

    def _losses(self, tokens: Ids, reading: Reading = Reading.CAUSAL) -> Floats:
        ids = self._pair.as_model_ids(tokens, self._model.boundary_id)
        return unpadded_losses(self._model, ids, reading)

    def plain(self, direction: str) -> Scored:
        tokens = self._windows.sample("test", direction, self._limit)
        return Scored(tokens, self._losses(tokens), self._windows.widths_of(tokens, direction))

    def backwards(self, forward: Scored, reading: Reading) -> Scored:
        """On the same tokens in the opposite order. Each loss goes back to its token's place."""
        nats = self._losses(_flipped(forward.tokens, forward.tokens), reading)
        return forward._replace(nats=_flipped(nats, forward.tokens))

    def mirrored_rows(self, forward: Scored, causal: Scored) -> list[Record]:
        """The mirrored reading, and its control."""
        if obstacle := self._model.obstacle_to_mirroring():
            note = f"It cannot be mirrored this way: {obstacle}."
            return [{"reading": name, "status": NOT_RUN, "note": note} for name in _MIRRORED]
        rows = [compared(n, self.backwards(forward, r), forward) for n, r in _MIRRORED.items()]
        if all(row.get("residual", np.inf) <= TOLERANCES["float32"][0] for row in rows):
            rows[1] = compared("unflipped", causal, forward) | {"note": _NO_POSITIONS}
        return rows

    def reordered(self, unit: str, alpha: float) -> Record:
        """On windows that hold two whole words or sentences, since no other would change."""
        tokens, swapped = with_units_swapped(self._windows, unit, self._limit)
        if not len(tokens):
            return {"unit": unit, "windows": 0, "tokens": 0}
        return divergence(unit, self._losses(swapped) - self._losses(tokens), tokens, alpha)


def compared(reading: str, scored: Scored, forward: Scored) -> Record:
    row, differences = scored.row(reading), scored.nats - forward.nats
    if np.isfinite(differences).all():
        row["loss_difference"] = differences.sum() / row["tokens"]
        # Under the causal reading a token has another context, so only the mean compares.
        row["residual"] = None if reading == "causal" else np.abs(differences).max()
    return row


def divergence(unit: str, extra: Floats, tokens: Ids, alpha: float) -> Record:
    """log p(x) − log p(rev x) for each token, with an interval over blocks of the text."""
    real = tokens != PADDING
    row: Record = {"unit": unit, "windows": len(tokens), "tokens": int(real.sum())}
    if np.isfinite(extra).all():
        blocks = ratio_by_block(by_block_and_band(extra)[None], by_block_and_band(real)[None])[1]
        row |= Estimate.of_mean(blocks[0]).columns("model_score_nats", alpha)
    return row


def gap(sides: dict[str, Scored], alpha: float) -> Record:
    row: Record = {"interval_covers": "test text only", "windows": len(sides["forward"].tokens)}
    if all(np.isfinite(side.nats).all() for side in sides.values()):
        forward, backward = (log_loss_by_block(*sides[name].sums()) for name in DIRECTIONS)
        row |= Estimate.of_mean(backward - forward).columns("gap_pct", alpha)
    return row
