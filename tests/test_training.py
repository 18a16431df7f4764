import copy
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch

from reversal_invariance.errors import StudyError
from reversal_invariance.measurement.verification.random_weights import random_model
from reversal_invariance.models.register import SCHEMES
from reversal_invariance.models.settings import Architecture
from reversal_invariance.tokenization.pairings import symbol_pair
from reversal_invariance.training.batches import Batches
from reversal_invariance.training.optimiser import MuonAdam, orthogonalise
from reversal_invariance.training.pair import train_forward, train_pair
from reversal_invariance.training.run import Conditions
from reversal_invariance.training.settings import CurveSettings, Training
from reversal_invariance.windows.files import read_windows, write_windows
from reversal_invariance.windows.packing import pack
from scoring import trained_and_scored

RECIPES = ["shift", "modern", "gpt2"]
SHAPE = Architecture(1, 16, 2, "rotary", 16)
GPT2 = replace(SHAPE, positions="learned", tied=True, recipe="gpt2")
TRAINING = Training(steps=30, batch_size=16, learning_rate_scale=1, max_epochs=20, device="cpu")


def train(windows, seed=0, shape=SHAPE, **changes):
    conditions = Conditions(windows, replace(TRAINING, **changes), CurveSettings(3, 64), seed)
    return trained_and_scored(train_pair, shape, conditions, 64)


def losses(runs):
    return [run["bits_per_byte"] for run in runs]


@pytest.mark.parametrize("nested", [False, True])
def test_an_epoch_visits_every_window_once(nested):
    batches = Batches(np.arange(12)[:, None], steps=7, size=4, seed=0, nested=nested)
    order = torch.cat([batches[step] for step in range(len(batches))]).flatten().tolist()
    assert sorted(order[:12]) == sorted(order[12:24]) == list(range(12))
    assert order[:12] != order[12:24]


@pytest.mark.parametrize("columns", [6, 10, 24])
@pytest.mark.parametrize("iterations", [3, 4])
def test_newton_schulz_is_a_polynomial_of_the_singular_values(columns, iterations):
    matrix = torch.randn(6, columns, generator=torch.Generator().manual_seed(0)).double()
    u, values, vh = torch.linalg.svd(matrix, full_matrices=False)
    values = values / values.norm(8)
    for _ in range(iterations):
        values = 3.4445 * values - 4.7750 * values**3 + 2.0315 * values**5
    assert torch.allclose(orthogonalise(matrix[None], iterations)[0], u * values @ vh, atol=1e-10)
    assert values.min() > 0.65 and values.max() < 1.25


def test_the_optimiser_agrees_with_those_of_torch(monkeypatch):
    """With our Newton-Schulz steps in the place of torch's, which the test above checks."""

    def ours_either_way_up(matrix, *_):
        return (
            orthogonalise(matrix[None])[0] if len(matrix) == 16 else ours_either_way_up(matrix.T).T
        )

    monkeypatch.setattr("torch.optim._muon._zeropower_via_newtonschulz", ours_either_way_up)
    ours = random_model(SHAPE, 20, seed=0).float()
    theirs, start = copy.deepcopy(ours), copy.deepcopy(ours.state_dict())
    block = theirs.blocks[0]
    # To torch, Q, K and V are three matrices.
    qkv = [part.detach().clone().requires_grad_() for part in block.qkv.weight.chunk(3)]
    apart = [*qkv, block.out.weight, block.up.weight, block.down.weight]
    references = [
        torch.optim.Muon(apart, 0.02, weight_decay=0, momentum=0.8),
        torch.optim.Adam([theirs.embedding], 0.1, betas=(0.65, 0.95), eps=1e-10),
    ]
    matrices = {"params": ours.blocks.parameters(), "lr": 0.02, "muon": True}
    optimiser = MuonAdam([matrices, {"params": [ours.embedding], "lr": 0.1}])
    for _ in range(3):
        for mine, other in zip(ours.parameters(), theirs.parameters(), strict=True):
            mine.grad = torch.randn_like(mine)
            other.grad = mine.grad.clone()
        for part, gradient in zip(qkv, block.qkv.weight.grad.chunk(3), strict=True):
            part.grad = gradient
        for each in (optimiser, *references):
            each.step()
    moved = [{k: v - start[k] for k, v in model.state_dict().items()} for model in (ours, theirs)]
    moved[1]["blocks.0.qkv.weight"] = torch.cat(qkv).detach() - start["blocks.0.qkv.weight"]
    for name in ["embedding", *(name for name in start if name.startswith("blocks"))]:
        mine, other = (change[name] for change in moved)
        assert (mine - other).norm() < 1e-4 * other.norm(), name


def test_a_seed_fixes_the_numbers(windows):
    assert losses(train(windows)) == losses(train(windows)) != losses(train(windows, seed=1))


def test_a_pair_differs_in_direction_alone(windows):
    """Given relabelled forward text in place of reversed text, the second run repeats the first."""
    splits = {}
    for split, tokens in windows.splits.items():
        relabelled = np.where(tokens[:, 0] < 0, -1, windows.permutation[tokens[:, 0]])
        splits[split] = np.stack([tokens[:, 0], relabelled], axis=1)
    first, second = losses(train(replace(windows, splits=splits)))
    assert second == pytest.approx(first, rel=1e-5)
    first, second = losses(train(windows))
    assert second != pytest.approx(first, rel=1e-4)


@pytest.mark.parametrize("positions", SCHEMES)
def test_every_scheme_learns(windows, positions, capsys):
    for run in train(windows, shape=replace(SHAPE, positions=positions, recipe="modern")):
        assert [point["step"] for point in run["curve"]] == [10, 20, 30]
        assert run["curve"][-1]["bits_per_byte"] < 0.98 * run["curve"][0]["bits_per_byte"]
        assert 0.99 * 30 * 16 * 16 < run["tokens_seen"] <= 30 * 16 * 16
    assert "100% done, 0:00:00 left" in capsys.readouterr().err


@pytest.mark.parametrize("recipe", RECIPES)
@pytest.mark.parametrize("schedule", ["nested", "fitted"])
def test_every_recipe_learns_under_each_schedule(windows, recipe, schedule):
    shape = GPT2 if recipe == "gpt2" else replace(SHAPE, recipe=recipe)
    for run in train(windows, shape=shape, schedule=schedule):
        assert run["curve"][-1]["bits_per_byte"] < 0.98 * run["curve"][0]["bits_per_byte"]


def test_a_twin_is_near_the_forward_run_without_being_a_copy(windows):
    conditions = Conditions(windows, TRAINING, CurveSettings(3, 64), 0)
    (twin,) = trained_and_scored(partial(train_forward, twin=True), SHAPE, conditions, 64)
    assert 1e-4 < abs(twin["bits_per_byte"] / losses(train(windows))[0] - 1) < 0.03


@pytest.mark.parametrize("scale", [1e4, 1e38], ids=["finite", "overflow"])
def test_a_diverged_run_is_recorded_as_such(windows, scale):
    runs = train(windows, learning_rate_scale=scale)
    assert [(run["status"], run["bits_per_byte"]) for run in runs] == [("diverged", None)] * 2


def test_a_corpus_too_small_for_the_steps_says_what_to_change():
    replace(TRAINING, steps=125).check_epochs(100)
    with pytest.raises(StudyError, match=r"too small.*`training\.steps` to 125 or less"):
        replace(TRAINING, steps=126).check_epochs(100)


@pytest.mark.parametrize("recipe", RECIPES)
@pytest.mark.parametrize("schedule, same", [("nested", True), ("fitted", False)])
def test_under_the_nested_schedule_a_short_run_is_the_start_of_a_long_one(
    windows, recipe, schedule, same
):
    def loss_at_step_ten(steps):
        training = replace(TRAINING, steps=steps, schedule=schedule)
        conditions = Conditions(windows, training, CurveSettings(steps // 10, 32), 0)
        (run,) = train_forward(replace(SHAPE, recipe=recipe), conditions, "t")
        return run.history["curve"][0]

    assert (loss_at_step_ten(20) == loss_at_step_ten(120)) == same


def test_a_vocabulary_may_exceed_65535(tmp_path):
    size = 70_000
    vocabulary = {chr(0x20000 + i): i for i in range(size)}
    pair = symbol_pair("".join(vocabulary))
    text = "".join(list(vocabulary)[-8:]) * 64
    splits = {split: pack(pair, [text], 16) for split in ("train", "validation", "test")}
    write_windows(tmp_path / "m.json", splits, 16, np.arange(size), pair.widths)
    windows = read_windows(tmp_path / "m.json")
    assert set(windows.splits["train"].flat) == set(range(size - 8, size))
    assert max(losses(train(windows, batch_size=2))) < 0.5 * np.log2(size) / 4
