"""Real text: its loss, and whether a model notices that its sentences are in reverse order."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reversal_invariance.errors import StudyError
from reversal_invariance.models.network import Network
from reversal_invariance.models.scoring import bits_per_byte, token_losses
from reversal_invariance.store.files import Record
from reversal_invariance.training.experiments.task import Task
from reversal_invariance.training.objectives.units import with_units_swapped
from reversal_invariance.windows.files import Windows

_BLOCKS = 8


def _blocks(*columns: NDArray[Any]) -> Iterator[tuple[int, tuple[NDArray[Any], ...]]]:
    parts = (np.array_split(column, min(_BLOCKS, len(column))) for column in columns)
    return enumerate(zip(*parts, strict=True))


class Text(Task):
    """All seeds get the same test text. Results come by block, so that intervals can cover it."""

    def __init__(self, windows: Windows, questions: int) -> None:
        self.windows, self._test = windows, windows.sample("test", "forward", questions)
        self._pairs = with_units_swapped(windows, "sentence", questions)
        if not len(self._pairs[0]):
            raise StudyError(
                "No test window holds two whole sentences. Raise `objectives.text.context`."
            )

    def examine(self, model: Network) -> Iterator[Record]:
        widths = self.windows.widths_of(self._test, "forward")
        for block, (nats, size) in _blocks(token_losses(model, self._test), widths):
            loss = bits_per_byte(nats, int(size.sum()))
            yield {"measure": "bits-per-byte", "block": block, "value": loss}
        original, swapped = (token_losses(model, tokens).sum(axis=1) for tokens in self._pairs)
        # A tie counts as a guess.
        for block, (right,) in _blocks((1 + np.sign(swapped - original)) / 2):
            answer = {"value": right.mean(), "chance": 0.5, "questions": len(right)}
            yield {"measure": "accuracy", "block": block} | answer
