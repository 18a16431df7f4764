import math
import re
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from reversal_invariance.errors import StudyError
from reversal_invariance.measurement.assessment import held_out_term
from reversal_invariance.measurement.verification.random_weights import random_model
from reversal_invariance.models.settings import Architecture
from reversal_invariance.models.transformer import Transformer
from reversal_invariance.training.experiments.walks import Walks
from reversal_invariance.training.objectives.building import build_objective
from reversal_invariance.training.objectives.settings import PLAIN, ObjectiveSettings
from reversal_invariance.training.objectives.units import Reverser
from reversal_invariance.training.pair import train_pair
from reversal_invariance.training.progress import Progress
from reversal_invariance.training.run import Conditions, train_run
from reversal_invariance.training.settings import CurveSettings, Training
from reversal_invariance.windows.edges import find_edges
from reversal_invariance.windows.files import PADDING, Windows
from samples import process

SHAPE = Architecture(1, 16, 2, "rotary", 16, recipe="modern")
SHIFT = replace(SHAPE, recipe="shift")
GPT2 = replace(SHAPE, positions="learned", recipe="gpt2", tied=True)
SPELLINGS = [b"a", b" b", b".", b" c.", b"\n"]
TOY = Windows({}, np.array([3, 0, 4, 1, 2, 5]), np.ones((2, 6)), find_edges(SPELLINGS))


@pytest.mark.parametrize(
    "unit, text, expected",
    [
        ("word", "ne two, three four fi", "ne four three two, fi"),
        ("sentence", "end. It is 3.5 m. Why? No! And", "end. No! Why? It is 3.5 m. And"),
        ("sentence", "end. Only one. And", "end. Only one. And"),
    ],
)
def test_whole_units_change_places(pairs, windows, unit, text, expected):
    tokenizer = pairs["exact"].forward
    tokens = torch.tensor([tokenizer.encode(text).ids + [PADDING] * 3])
    swapped = Reverser(windows, unit)(tokens)[0].tolist()
    assert (tokenizer.decode(swapped[:-3]), swapped[-3:]) == (expected, [PADDING] * 3)


@given(
    st.lists(st.integers(0, 5), min_size=1, max_size=20),
    st.integers(0, 3),
    st.sampled_from(["token", "word", "sentence"]),
)
def test_reversal_is_an_involution_and_the_same_from_either_end(ids, padding, unit):
    def padded(tokens):
        return torch.tensor([[*tokens, *[PADDING] * padding]])

    def mirrored(tokens):
        return padded(TOY.permutation[tokens[0, : len(ids)].numpy()[::-1]])

    forward, backward = (Reverser(TOY, unit, direction) for direction in ("forward", "reversed"))
    tokens = padded(ids)
    assert forward(forward(tokens)).equal(tokens)
    assert backward(mirrored(tokens)).equal(mirrored(forward(tokens)))
    assert unit != "token" or forward(tokens).equal(padded(ids[::-1]))


def trained(windows, shape, loss):
    conditions = Conditions(
        windows, Training(12, 8, 1, 20, "cpu", 1, loss), CurveSettings(2, 16), 0
    )
    return [
        ([weight.tolist() for weight in model.parameters()], run["curve"])
        for model, _, run in train_pair(shape, conditions, "t")
    ]


@pytest.mark.parametrize("shape", [SHAPE, SHIFT, GPT2], ids=lambda shape: shape.recipe)
@pytest.mark.parametrize(
    "loss",
    [
        ObjectiveSettings("contrast"),
        ObjectiveSettings("contrast", unit="word"),
        ObjectiveSettings("divergence"),
    ],
    ids=repr,
)
def test_weight_zero_reproduces_nll_to_the_last_digit(windows, shape, loss):
    plain = trained(windows, shape, PLAIN)
    assert trained(windows, shape, loss) == plain
    assert trained(windows, shape, replace(loss, weight=1e-3)) != plain


def test_the_contrast_is_the_logistic_loss_of_the_true_direction(windows):
    model = random_model(SHAPE, windows.vocab_size, seed=0)
    tokens = torch.tensor([[5, 9, 2, PADDING]])
    objective = build_objective(ObjectiveSettings("contrast", 0.5), model, windows, "forward")
    with torch.no_grad():
        p, q = (math.exp(-model.nll(torch.tensor([x])).sum()) for x in ([5, 9, 2], [2, 9, 5]))
        expected = -math.log(p) / 4 - 0.5 * math.log(p / (p + q))
        assert float(objective(model, tokens)) == pytest.approx(expected)


def test_no_head_can_claim_more_divergence_than_there_is(windows):
    """By enumeration of all 3-grams. The true log-ratio as the score attains A."""
    source = process("fixed-entropy", asymmetry=1)
    grams = np.array(list(product(range(5), repeat=3)))
    nats, mirrored = (source.surprisals(words).sum(axis=1) for words in (grams, grams[:, ::-1]))
    model = random_model(SHAPE, windows.vocab_size, seed=0)
    objective = build_objective(
        ObjectiveSettings("divergence", 1, order=3), model, windows, "forward"
    ).double()

    @torch.no_grad()
    def estimate():
        terms = [float(objective.term(model, gram[None], None)) for gram in torch.tensor(grams)]
        return -np.exp(-nats) @ terms

    torch.manual_seed(0)
    torch.nn.init.normal_(objective.head, std=0.05)
    score = objective.score(model, torch.tensor(grams))
    assert score.abs().max() > 0.1
    assert torch.allclose(objective.score(model, torch.tensor(grams).flip(1)), -score)
    assert estimate() < source.divergence
    ratios = dict(zip(map(tuple, grams.tolist()), mirrored - nats, strict=True))
    objective.score = lambda _, words: torch.tensor([ratios[tuple(w)] for w in words.tolist()])
    assert estimate() == pytest.approx(source.divergence)


@pytest.mark.parametrize("kind", ["contrast", "divergence"])
def test_at_one_entropy_rate_the_loss_stays_level_and_the_term_follows_the_divergence(kind):
    found = []
    for asymmetry in (0, 0.5, 1):
        task = Walks(asymmetry, seed=0)
        training = Training(
            120, 64, 1, 20, "cpu", 1, ObjectiveSettings(kind, 0.1), schedule="fitted"
        )
        torch.manual_seed(0)
        model = Transformer(replace(SHAPE, positions="relative"), task.windows.vocab_size)
        conditions = Conditions(task.windows, training, CurveSettings(1, 16), 0)
        _, objective, _ = train_run(model, "forward", conditions, Progress("t", ["forward"], 120))
        (loss,) = task.examine(model)
        assert loss["value"] == pytest.approx(task.labels["entropy_rate"], rel=0.01)
        found.append(held_out_term(objective, model, task.windows.sample("test", "forward", 2048)))
        if kind == "divergence":
            assert -found[-1] == pytest.approx(task.labels["divergence"], abs=0.05)
    assert found[0] > found[1] + 0.05 > found[2] + 0.1


def test_a_contrast_that_changes_nothing_is_refused(windows):
    short = replace(windows, splits={"train": windows.splits["train"][:, :, :3]})
    with pytest.raises(StudyError, match="changes no window"):
        build_objective(
            ObjectiveSettings("contrast", 1, unit="sentence"),
            Transformer(SHAPE, 9),
            short,
            "forward",
        )


def test_a_class_that_is_no_objective_is_named(windows):
    with pytest.raises(StudyError, match=re.escape("no class Path that extends")):
        build_objective(
            ObjectiveSettings("pathlib:Path", 1), Transformer(SHAPE, 9), windows, "forward"
        )
