"""Budgets share their first steps, and each is the same whichever others were asked for."""

import shutil

import pytest

import jobs
from reversal_invariance.outputs.pruning import find_unused
from reversal_invariance.study.budgets import shorter_budgets
from reversal_invariance.study.plan import plan
from reversal_invariance.training.module import LanguageModel

KINDS = {
    "modern": {},
    "gpt2": {"sizes": {"tiny": {"width": 16, "recipe": "gpt2"}}},
    "lstm": {"sizes": {"tiny": {"width": 16, "family": "lstm"}}},
    "objective": {"training": {"objective": {"kind": "divergence", "weight": 1}}},
}


@pytest.fixture(autouse=True)
def steps_taken(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    taken, step = [], LanguageModel.training_step

    def counted(self, batch):
        taken.append(self.steps_done)
        step(self, batch)

    monkeypatch.setattr(LanguageModel, "training_step", counted)
    return taken


def climb(name, budgets, **changes):
    """The weights and the curves of each budget, trained in this order."""
    study = jobs.tiny(**jobs.changed({"study": name, "grid": {"steps": budgets}}, **changes))
    found = {}
    for cell in study.cells:
        jobs.make(study, cell.run, 0)
        stored = jobs.find_run(study.store, cell.run, 0)
        found[cell.labels["steps"]] = jobs.weights_of(stored), stored.record["runs"]
    return found


@pytest.mark.parametrize("kind", KINDS)
def test_a_budget_does_not_depend_on_the_others(kind, steps_taken):
    ladder = climb("ladder", [4, 8, 16, 32], **KINDS[kind])
    assert len(steps_taken) == 2 * (16 + 2 + 4 + 8 + 16) <= 1.5 * 2 * 32
    assert climb("alone", [32, 8], **KINDS[kind]) == {steps: ladder[steps] for steps in (32, 8)}


def test_each_pair_of_a_crossed_seed_has_a_ladder_of_its_own(steps_taken):
    def climbed(name, budgets):
        grid = {"pairings": ["crossed"], "seeds": [1], "steps": budgets}
        study = jobs.tiny(study=name, grid=grid)
        for entry in study.pairs():
            jobs.make(study, entry.request.run, 1)
        runs = (pair.run for pair in study.cells[-1].pairs(1).values())
        return study, [jobs.weights_of(jobs.find_run(study.store, run, 1)) for run in runs]

    study, longest = climbed("ladder", [4, 8])
    assert len(steps_taken) == 4 * (4 + 2 + 4)
    short, long = ([pair.run for pair in cell.pairs(1).values()] for cell in study.cells)
    assert shorter_budgets(study) == {(a.key, 1): b for a, b in zip(long, short, strict=True)}
    assert find_unused(study) == []
    assert climbed("alone", [8])[1] == longest


def test_a_longer_budget_continues_and_an_odd_one_keeps_its_weights(steps_taken):
    climb("later", [9])
    steps_taken.clear()
    later = climb("later", [21])
    assert steps_taken == 2 * list(range(4, 21))
    assert later[21][0] == climb("alone", [21])[21][0]
    assert [run["tokens_seen"] for run in later[21][1]] == [
        run["tokens_seen"] for run in climb("alone", [21])[21][1]
    ]


@pytest.mark.parametrize(
    "changes", [{"training": {"learning_rate_scale": 2}}, {"split": {"seed": 1}}]
)
def test_another_setting_shares_no_checkpoint(changes, steps_taken):
    climb("a", [8])
    steps_taken.clear()
    climb("a", [16], **changes)
    assert steps_taken[0] == 0


def test_the_fitted_schedule_shares_nothing(steps_taken, tmp_path):
    climb("a", [4, 8], training={"schedule": "fitted"})
    assert len(steps_taken) == 2 * 12 and not list(
        tmp_path.glob("results/a/store/shared-checkpoints")
    )


def test_a_damaged_or_misplaced_checkpoint_is_passed_over(tmp_path, steps_taken):
    climb("a", [4, 8])
    (ahead,), (behind,) = (
        tmp_path.glob(f"**/{d}-*-4.safetensors") for d in ("forward", "reversed")
    )
    shutil.copy(ahead, behind)
    ahead.write_bytes(ahead.read_bytes()[:-1] + b"x")
    steps_taken.clear()
    found = climb("a", [16])
    assert steps_taken == 2 * list(range(2, 16))
    assert found[16][0] == climb("alone", [16])[16][0]


def test_points_on_another_sample_are_not_inherited():
    climb("a", [8])
    _, (forward, _) = climb("a", [16], evaluation={"points": 4, "validation_windows": 5})[16]
    assert [point["step"] for point in forward["curve"]] == [8, 12, 16]


def test_the_order_the_plan_and_pruning_know_of_the_shared_steps():
    study = jobs.tiny(study="a", grid={"steps": [1600, 400, 800], "seeds": [0, 1]})
    steps = {cell.run.key: cell.labels["steps"] for cell in study.cells}
    order = {
        (steps[key], seed): steps[run.key] for (key, seed), run in shorter_budgets(study).items()
    }
    assert order == {(1600, 0): 800, (1600, 1): 800, (800, 0): 400, (800, 1): 400}
    (total,) = (line for line in plan(study) if line.startswith("total"))
    assert float(total.split()[2]) == pytest.approx(4 * (800 + 1400) * 16 * 16, rel=0.005)
    climb("a", [8])
    other = jobs.tiny(study="a", training={"learning_rate_scale": 3})
    starts = [[u for u in find_unused(s) if "ladder" in u.about] for s in (study, other)]
    assert list(map(len, starts)) == [0, 1]
