import itertools
import math

import numpy as np
import pytest
import torch

from reversal_invariance.model.positions import SCHEMES, Alibi, Rotary
from reversal_invariance.model.scoring import bits_per_byte, token_losses
from reversal_invariance.model.settings import Architecture
from reversal_invariance.model.transformer import Reading, Transformer
from reversal_invariance.model.weights import load_model, save_model
from reversal_invariance.verification.random_weights import random_model


def small(positions, vocab_size=3):
    return random_model(Architecture(2, 8, 2, positions, 8), vocab_size, seed=0)


@pytest.mark.parametrize("positions", SCHEMES)
@pytest.mark.parametrize("reading", Reading)
def test_the_probabilities_of_all_sequences_sum_to_one(positions, reading):
    """They would not if a token could see itself."""
    sequences = np.array(list(itertools.product(range(3), repeat=4)))
    losses = token_losses(small(positions), sequences, reading)
    assert np.exp(-losses.sum(axis=1)).sum() == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize("positions", SCHEMES)
def test_the_mirrored_reading_looks_right_and_the_causal_one_left(positions):
    model, inputs = small(positions), torch.tensor([[0, 1, 0, 1, 1], [0, 1, 2, 1, 1]])
    for reading, expected in {Reading.CAUSAL: [2, 3, 4], Reading.MIRRORED: [0, 1, 2]}.items():
        first, second = model(inputs, reading)
        assert ((first - second).abs().amax(dim=1) > 1e-9).nonzero().flatten().tolist() == expected


def test_padding_costs_nothing_and_changes_nothing():
    model = small("rotary")
    padded = token_losses(model, np.array([[1, 0, -1, -1]]))[0]
    assert padded == pytest.approx([*token_losses(model, np.array([[1, 0]]))[0], 0, 0])


def test_a_fresh_model_is_uniform():
    model = Transformer(Architecture(1, 8, 2, "none", 8), 256)
    assert bits_per_byte(token_losses(model, np.array([[5, 6, 7]])), 6) == pytest.approx(4)
    assert bits_per_byte(np.array([math.nan]), 1) is None


def test_rotary_is_multiplication_by_a_phase():
    heads = torch.randn(5, 4, dtype=torch.float64, generator=torch.Generator().manual_seed(0))
    turned = Rotary(Architecture(1, 4, 1, "rotary", 8)).rotate(heads).numpy()
    phases = np.exp(1j * np.outer(np.arange(5), [1, 0.01]))
    expected = (heads[:, :2].numpy() + 1j * heads[:, 2:].numpy()) * phases
    np.testing.assert_allclose(turned[:, :2] + 1j * turned[:, 2:], expected, atol=1e-14)


def test_alibi_has_the_published_slopes():
    bias = Alibi(Architecture(1, 16, 8, "alibi", 8)).bias(4)
    assert bias[:, 3, 0].tolist() == [-3 / 2**i for i in range(1, 9)]


@pytest.mark.parametrize("positions", SCHEMES)
def test_saved_weights_load_as_the_same_model(tmp_path, positions):
    model = small(positions)
    model, tokens = model.with_state(model.float().state_dict()), np.array([[0, 1, 1, 0]])
    save_model(model, tmp_path / "m.safetensors")
    loaded = load_model(tmp_path / "m.safetensors")
    assert np.array_equal(token_losses(loaded, tokens), token_losses(model, tokens))
