import itertools
import math
from functools import partial

import numpy as np
import pytest
import torch

from reversal_invariance.measurement.verification.random_weights import random_model
from reversal_invariance.models.network import Reading
from reversal_invariance.models.positions import Alibi, Rotary
from reversal_invariance.models.register import SCHEMES
from reversal_invariance.models.scoring import bits_per_byte, token_losses
from reversal_invariance.models.settings import Architecture
from reversal_invariance.models.transformer import Transformer
from reversal_invariance.models.weights import load_model, save_model


def small(positions, vocab_size=3, recipe="modern"):
    return random_model(Architecture(2, 8, 2, positions, 8, recipe=recipe), vocab_size, seed=0)


@pytest.mark.parametrize("positions", SCHEMES)
@pytest.mark.parametrize("reading", Reading)
@pytest.mark.parametrize("recipe", ["modern", "shift"])
def test_the_probabilities_of_all_sequences_sum_to_one(positions, reading, recipe):
    """They would not if a token could see itself."""
    sequences = np.array(list(itertools.product(range(3), repeat=4)))
    losses = token_losses(small(positions, recipe=recipe), sequences, reading)
    assert np.exp(-losses.sum(axis=1)).sum() == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize("positions", SCHEMES)
def test_the_mirrored_reading_looks_right_and_the_causal_one_left(positions):
    model, inputs = small(positions), torch.tensor([[0, 1, 0, 1, 1], [0, 1, 2, 1, 1]])
    for reading, expected in {Reading.CAUSAL: [2, 3, 4], Reading.MIRRORED: [0, 1, 2]}.items():
        first, second = model(inputs, reading)
        assert ((first - second).abs().amax(dim=1) > 1e-9).nonzero().flatten().tolist() == expected


def test_without_attention_each_shift_reaches_one_token_further():
    model, inputs = small("none", recipe="shift"), torch.tensor([[0] * 7, [0, 0, 0, 1, 0, 0, 0]])
    for block in model.blocks:
        torch.nn.init.zeros_(block.out.weight)
    for reading, expected in {Reading.CAUSAL: [3, 4, 5], Reading.MIRRORED: [1, 2, 3]}.items():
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


def test_rotary_turns_each_pair_of_q_and_k_at_its_own_rate():
    qkv = torch.tensor([1, 0, 0, 1], dtype=torch.float64).repeat(1, 5, 3, 1, 1)
    q, k, v = Rotary(Architecture(1, 4, 1, "rotary", 8)).rotate(qkv)[0, :, :, 0].unbind(1)
    t = np.arange(5)
    expected = np.stack([np.cos(t), np.sin(t), -np.sin(t / 100), np.cos(t / 100)], axis=1)
    assert q.numpy() == pytest.approx(expected) and torch.equal(q, k)
    assert torch.equal(v, qkv[0, :, 2, 0])


def test_the_gradient_of_a_block_matches_finite_differences():
    model = small("rotary")
    x = torch.randn(1, 3, 8, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(lambda x: model.blocks[0](x, model.positions, None), x)


def test_the_gpt2_recipe_has_the_published_number_of_parameters():
    with torch.device("meta"):
        model = Transformer(Architecture(12, 768, 12, "learned", 1024, True, recipe="gpt2"), 50257)
    assert sum(weight.numel() for weight in model.parameters()) == 124_439_808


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


@pytest.mark.parametrize("tied, recipe", [(False, "modern"), (True, "modern"), (False, "shift")])
@pytest.mark.parametrize("vocab_size", [5, 20_000], ids=["one chunk", "several"])
def test_the_training_loss_and_its_gradient_are_those_of_the_plain_nll(vocab_size, tied, recipe):
    model = random_model(
        Architecture(1, 8, 2, "relative", 8, tied, recipe=recipe), vocab_size, seed=0
    )
    tokens = torch.randint(vocab_size, (40, 8))
    tokens[::3, 5:] = -1

    def with_gradient(loss):
        parts = [loss, *torch.autograd.grad(3 * loss, list(model.parameters()))]
        return torch.cat([part.flatten() for part in parts])

    fast = with_gradient(model.mean_nll(tokens))
    assert torch.allclose(fast, with_gradient(model.nll(tokens).mean()), rtol=0, atol=1e-12)
    assert not torch.allclose(fast, with_gradient(model.nll(tokens.abs()).mean()), atol=1e-3)


def test_the_relative_bias_is_indexed_by_query_minus_key():
    positions = small("relative").positions
    table = positions.table.detach()
    expected = [[[row[7 + i - j] for j in range(5)] for i in range(5)] for row in table]
    assert torch.equal(positions.bias(5), torch.tensor(expected))


@pytest.mark.parametrize(
    "positions, recipe", [*((s, "modern") for s in SCHEMES), ("none", "shift")]
)
def test_the_loss_is_the_same_when_traced_for_the_compiler(positions, recipe, monkeypatch):
    traced = partial(torch.compile, backend="aot_eager", fullgraph=True)
    monkeypatch.setattr("reversal_invariance.models.transformer._compiled", traced)
    torch.compiler.reset()
    model, tokens = small(positions, recipe=recipe), torch.tensor([[0, 1, 1, 0, 1, -1]])
    found, wanted = (
        torch.cat([part.flatten() for part in torch.autograd.grad(loss, list(model.parameters()))])
        for loss in (model.mean_nll(tokens, compiled=True), model.nll(tokens).mean())
    )
    assert torch.allclose(found, wanted, rtol=0, atol=1e-12) and wanted.norm() > 0.1
