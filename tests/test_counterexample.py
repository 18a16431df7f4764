"""The example of docs/claims.md, as a real model."""

import math

import numpy as np
import pytest
import torch

from reversal_invariance.measurement.verification.invariance import Spans, check_invariance
from reversal_invariance.models.scoring import token_losses
from reversal_invariance.models.settings import Architecture
from reversal_invariance.models.transformer import Transformer

IDENTITY = np.arange(3)


def bigram_model(after_a, after_b, after_start):
    """No layers. Each of a, b and the boundary token has its own pair of coordinates."""
    model = Transformer(Architecture(0, 6, 1, "none", 2), 3).double()
    table = [[p, 1 - p, 1e-300] for p in (after_a, after_b, after_start)]
    axes = torch.kron(torch.eye(3), torch.tensor([[1, -1]])).double()
    head = torch.tensor(table, dtype=torch.float64).log().T @ axes / (2 * math.sqrt(3))
    return model.with_state({"embedding": 1e6 * axes, "head": head})


def differences(model):
    rows = check_invariance(model, Spans(np.array([[0, 1]]), np.array([[1, 0]])), IDENTITY)
    return {row["check"]: row["loss_difference"] for row in rows}


def test_the_probabilities_are_those_worked_out_on_paper():
    model = bigram_model(1 / 2, 1 / 4, 3 / 4)
    expected = {"ab": 3 / 8, "ba": 1 / 16, "aab": 3 / 16, "baa": 1 / 32, "abb": 9 / 32}
    for text, probability in expected.items():
        tokens = np.array([["ab".index(letter) for letter in text]])
        assert np.exp(-token_losses(model, tokens).sum()) == pytest.approx(probability)
    assert differences(model)["causal"] == pytest.approx(math.log(6) / 2)
    assert differences(model)["mirrored"] == pytest.approx(0, abs=1e-12)


def test_control_the_causal_check_passes_for_a_reversible_model():
    """A chain on two symbols, started from its stationary law, is reversible."""
    assert differences(bigram_model(1 / 2, 1 / 4, 1 / 3))["causal"] == pytest.approx(0, abs=1e-12)
