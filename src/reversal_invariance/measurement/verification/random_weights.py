"""The checks on untrained models, which cover every scheme whatever the study trains."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch

from reversal_invariance.errors import StudyError
from reversal_invariance.measurement.verification.invariance import Array, Spans, check_invariance
from reversal_invariance.models.register import SCHEMES
from reversal_invariance.models.settings import Architecture
from reversal_invariance.models.transformer import Transformer
from reversal_invariance.store.files import Record
from reversal_invariance.tokenization.alignment import align
from reversal_invariance.tokenization.pairings import PAIRINGS, Lesson
from reversal_invariance.tokenization.pieces import PATTERNS
from reversal_invariance.tokenization.settings import SPACE_BEFORE
from reversal_invariance.windows.packing import pack

_CONTEXT = 16
_VOCAB_SIZE = 320


def probe_shape(positions: str, tied: bool = False, recipe: str = "modern") -> Architecture:
    return Architecture(2, 24, 3, positions, _CONTEXT, tied, recipe=recipe)


def random_model(shape: Architecture, vocab_size: int, seed: int) -> Transformer:
    """Training starts some weights at zero, and under those a wrong map would pass."""
    torch.manual_seed(seed)
    model = Transformer(shape, vocab_size).double()
    for name, weight in model.named_parameters():
        lookup = name == "positions.table" or (name == "embedding" and not shape.tied)
        torch.nn.init.normal_(
            weight, std=1 if lookup or weight.dim() == 1 else weight.shape[1] ** -0.5
        )
    return model


class Probe(NamedTuple):
    """Real held-out text under a small exact pair, whatever pairing the study trains with."""

    spans: Spans
    permutation: Array


def make_probe(training: Sequence[str], held_out: Sequence[str]) -> Probe:
    alphabet = "".join(set("".join([*training, *held_out])))
    lesson = Lesson(training, alphabet, "codepoint", PATTERNS[SPACE_BEFORE])
    (pair,) = PAIRINGS["exact"](lesson, [_VOCAB_SIZE])
    windows = [w for w in pack(pair, held_out, _CONTEXT) if len(w[0]) == len(w[1]) == _CONTEXT]
    if not windows:
        raise StudyError(
            f"The corpus is too small: its held-out text has fewer than {_CONTEXT} tokens. "
            "Add text, or raise `split.test`."
        )
    permutation = np.append(align(pair, training).permutation, pair.vocab_size)
    return Probe(Spans(*np.array(windows).transpose(1, 0, 2)), permutation)


def check_every_scheme(probe: Probe) -> Iterator[Record]:
    for positions, tied in itertools.product(SCHEMES, (False, True)):
        model = random_model(probe_shape(positions, tied), len(probe.permutation), seed=0)
        for row in check_invariance(model, probe.spans, probe.permutation):
            yield row | {"weights": "random", "pairing": "exact", "context": _CONTEXT}
