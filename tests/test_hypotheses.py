"""The statistics and verdict rules of the three experiments, on made-up runs."""

from itertools import product

import numpy as np
import pytest
from scipy import stats

from reversal_invariance.training.experiments.settings import EASY_FORMAT, FORMATS
from reversal_invariance.verdicts.experiments import pooled_table
from reversal_invariance.verdicts.tables import table_of
from samples import verdicts

ACCURACY = {"objective": "nll", "weight": 0, "measure": "accuracy", "questions": 200}


def over(values, seeds=5, **labels):
    values = values if isinstance(values, list) else [values] * seeds
    return [ACCURACY | labels | {"seed": s, "value": v} for s, v in enumerate(values)]


def recall(trained=1.0, other=0.0, control=1.0, name="forward", **labels):
    values = [trained, other, control, control]
    keys = product(["one-order", "both-orders"], ["trained", "other"])
    labels |= {"task": "facts", "condition": name, "reading": name}
    return [
        row
        for (facts, order), value in zip(keys, values, strict=True)
        for row in over(value, facts=facts, order=order, **labels)
    ]


@pytest.mark.parametrize(
    "changes, verdict",
    [
        ({}, "holds"),
        ({"other": 1.0}, "fails"),
        ({"other": 0.5}, "inconclusive"),
        ({"trained": 0.9}, "inconclusive"),
        ({"control": 0.8}, "inconclusive"),
        ({"trained": 0.5, "other": 0.5}, "inconclusive"),
        ({"other": [0, 0, 0, 0, None]}, "inconclusive"),
    ],
)
def test_reversal_curse(changes, verdict):
    runs = recall() + recall(name="reversed", **changes)
    assert verdicts(reversal_curse_runs=runs)["reversal-curse"] == verdict
    few = [row for row in runs if row["seed"] < 2]
    assert verdicts(reversal_curse_runs=few)["reversal-curse"] == "inconclusive"


@pytest.mark.parametrize(
    "easy, short, hard, verdict",
    [
        (1.0, 1.0, 0.15, "holds"),
        (1.0, 1.0, 1.0, "fails"),
        (1.0, 1.0, [1, 1, 1, 0.2, 0.2], "inconclusive"),
        (0.85, 1.0, 0.15, "inconclusive"),
        (1.0, 0.85, 0.15, "inconclusive"),
    ],
)
def test_reasoning_order(easy, short, hard, verdict):
    runs = [
        row
        for (task, best), layout, length in product(EASY_FORMAT.items(), FORMATS, (2, 6))
        for row in over(
            {2: short, 6: easy}[length] if layout == best else hard,
            task=task,
            condition=layout,
            length=length,
        )
    ]
    assert verdicts(reasoning_order_runs=runs)["reasoning-order"] == verdict


def comparison(loss=1.1, other=0.0, control=1.0, weight=0.1, noise=None):
    noise = np.arange(10).reshape(2, 5) ** 2 * 1e-6 if noise is None else noise
    text = {"task": "text", "condition": "c", "measure": "bits-per-byte"}
    arm = {"objective": "contrast", "weight": weight}
    return [
        *over(list(2 + noise[0]), **text),
        *over(list(2 * loss + noise[1]), **text, **arm),
        *recall(),
        *recall(other=other, **arm),
        *over(control, task="chain", condition="in-order"),
    ]


@pytest.mark.parametrize(
    "changes, verdict",
    [
        ({}, "fails"),
        ({"loss": 0.999}, "fails"),
        ({"loss": 0.99}, "holds"),
        ({"other": 0.3}, "holds"),
        ({"other": [0, 0, 0, 0, 0.3]}, "inconclusive"),
        ({"other": [0, 0, 0, 0, None]}, "inconclusive"),
        ({"other": [0.3, 0.3, 0.3, 0.3, None]}, "inconclusive"),
        ({"loss": 0.9, "control": 0.5}, "inconclusive"),
        ({"weight": 0}, "not run"),
    ],
)
def test_directional_objective(changes, verdict):
    assert verdicts(objectives_runs=comparison(**changes))["directional-objective"] == verdict


def test_a_probe_at_chance_decides_nothing():
    probe = {"task": "text", "condition": "sotu", "measure": "accuracy"}
    rows = over([0.5, 0.45, 0.55, 0.5, 0.4], objective="nll", **probe)
    rows += over([0.4, 0.6, 0.45, 0.6, 0.55], objective="contrast", weight=1, **probe)
    assert verdicts(objectives_runs=comparison() + rows)["directional-objective"] == "fails"


def test_intervals_are_students_and_differences_are_paired_by_seed():
    plain, other = [0.2, 0.5, 0.4, 0.45], [0.31, 0.58, 0.52, 0.5]
    arm = over(other, objective="contrast", weight=1)[::-1]
    runs = table_of("objectives_runs", over(plain) + arm)
    first, second = pooled_table("objectives", runs, 0.05).to_dicts()
    alone, difference = stats.ttest_1samp(plain, 0), stats.ttest_rel(other, plain)
    assert (first["ci_low"], first["ci_high"]) == pytest.approx(alone.confidence_interval())
    found = (second["difference_low"], second["difference_high"])
    assert found == pytest.approx(difference.confidence_interval())
    assert first["difference"] is None


def test_a_perfect_score_keeps_an_interval_wider_than_the_exact_binomial_one():
    (row,) = pooled_table("objectives", table_of("objectives_runs", over(1.0)), 0.05).to_dicts()
    exact = stats.binomtest(1000, 1000).proportion_ci().low
    assert 0.99 < row["ci_low"] < exact and row["value"] == row["ci_high"] == 1


def test_seeds_that_agree_on_shared_text_are_as_uncertain_as_that_text():
    blocks = [0.4, 0.7, 0.5, 0.6]
    runs = [row for block, value in enumerate(blocks) for row in over(value, block=block)]
    (row,) = pooled_table("objectives", table_of("objectives_runs", runs), 0.05).to_dicts()
    expected = stats.ttest_1samp(blocks, 0).confidence_interval()
    assert (row["ci_low"], row["ci_high"], row["seeds"]) == pytest.approx((*expected, 5))
