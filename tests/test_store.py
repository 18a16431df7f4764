"""What decides a run, and what the store does with files that are not what they should be."""

import json
import os
import re
import shutil
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

import jobs
from jobs import scored, tiny, weights_in
from reversal_invariance.errors import StudyError
from reversal_invariance.outputs.gathering import gather
from reversal_invariance.outputs.opening import open_study
from reversal_invariance.outputs.pruning import find_unused
from reversal_invariance.store import files as storage
from reversal_invariance.study import fingerprints
from reversal_invariance.study.checks import check_budgets, check_distinct
from reversal_invariance.training import settings as training_settings
from reversal_invariance.training.settings import Training

LETTERS = {"name": "letters", "path": "letters.txt"}
OBJECTIVE = '''from reversal_invariance import Objective
class Mine(Objective):
    """Once more."""
    def term(self, model, tokens, nll):
        return nll.mean()
'''


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, english):
    monkeypatch.chdir(tmp_path)
    Path("letters.txt").write_text("\n\n".join(english[:80]))
    return tmp_path


def key(**changes):
    return tiny(**{"corpora": [LETTERS]} | changes).cells[0].run.key


@pytest.mark.parametrize(
    "changes",
    [
        {"corpora": [LETTERS | {"credit": "someone", "name": "other"}]},
        {"corpora": [LETTERS | {"path": "./letters.txt"}]},
        {"corpora": [LETTERS | {"path": "*.txt", "reversal": "codepoint"}]},
        {"study": "other", "statistics": {"alpha": 0.01}},
        {"evaluation": {"points": 5, "validation_windows": 7, "test_windows": 999}},
        {"training": {"max_epochs": 99, "device": "auto", "devices": 2, "threads": 3}},
        {"training": {"learning_rate_scale": 1.0, "batch_tokens": 256}},
        {
            "training": {"learning_rate_scale": 0.5},
            "sizes": {"tiny": {"width": 16, "recipe": "modern", "learning_rate_scale": 2}},
        },
        {
            "sizes": {"same": {"layers": 1, "width": 16, "heads": 2, "recipe": "modern"}},
            "grid": {"sizes": ["same"]},
        },
        {"version": 1, "training": {"schedule": "nested"}, "split": {"duplicates": "loose"}},
    ],
    ids=str,
)
def test_what_decides_no_weights_asks_for_the_same_run(changes):
    assert key(**changes) == key()


def test_whatever_decides_them_asks_for_another():
    changes = [
        {},
        {"version": 1},
        {"reversal": "word"},
        {"corpora": [LETTERS | {"documents": "line"}]},
        {"corpora": [LETTERS | {"max_mb": 0.01}]},
        {"sizes": {"tiny": {"width": 16, "heads": 4}}},
        {"sizes": {"tiny": {"width": 16, "recipe": "gpt2"}}},
        *({"split": {name: value}} for name, value in [("seed", 1), ("test", 0.2)]),
        *({"tokenizer": {name: 300}} for name in ("vocab_size", "training_mb")),
        *({"training": {name: 7}} for name in ("steps", "batch_size", "learning_rate_scale")),
        *({"training": {"objective": {"kind": "contrast", "weight": w}}} for w in (0, 1)),
        *({"grid": {k: [v]}} for k, v in [("pairings", "standard"), ("positions", "none")]),
        {"grid": {"contexts": [32]}},
    ]
    assert len({key(**change) for change in changes}) == len(changes)


def test_a_files_content_counts_and_its_date_does_not(monkeypatch):
    monkeypatch.setattr(fingerprints, "_SETTLED_NS", -1)
    file, before = Path("letters.txt"), key()
    status = file.stat()
    os.utime(file, (1, 1))
    assert key() == before
    file.write_text(file.read_text().replace("the", "teh", 1))
    os.utime(file, (1, 1))
    assert file.stat().st_size == status.st_size and key() != before


def test_a_file_that_changes_under_a_running_workflow_is_refused():
    study = tiny(corpora=[LETTERS])
    Path("letters.txt").write_text(Path("letters.txt").read_text() + "More.")
    with pytest.raises(StudyError, match="changed as the workflow ran"):
        scored(study)


def test_an_objectives_code_counts_and_its_comments_do_not():
    def key_with(source):
        Path("mine_for_keys.py").write_text(source)
        return key(training={"objective": {"kind": "mine_for_keys:Mine", "weight": 1}})

    before = key_with(OBJECTIVE)
    assert key_with(OBJECTIVE.replace("Once", "Twice") + "\n# A comment\n") == before
    assert key_with(OBJECTIVE.replace("mean", "sum")) != before


def test_a_module_that_python_would_take_from_elsewhere_is_refused():
    Path("random.py").write_text(OBJECTIVE)
    with pytest.raises(StudyError, match=r"Rename random\.py"):
        key(training={"objective": {"kind": "random:Mine", "weight": 1}})


def test_a_new_revision_asks_for_new_runs_and_a_new_setting_does_not(monkeypatch):
    @dataclass(frozen=True)
    class Later(Training):
        dropout: float = 0

    assert decisive(Later(steps=9)) == decisive(Training(steps=9)) != decisive(Later(9, dropout=1))
    before = key()
    monkeypatch.setattr(training_settings, "REVISION", training_settings.REVISION + 1)
    assert key() != before


@pytest.mark.parametrize("version, same", [(1, False), (2, True)])
def test_more_questions_train_nothing_under_version_2(version, same):
    def trained_on(questions):
        settings = {"questions": questions, "problems": 200}
        study = tiny(version=version, reasoning_order=settings)
        entry = next(study.answers("reasoning-order"))
        windows = obtaining.training_windows(study.store, entry.request.run, 0)
        return entry.request.run.key, windows.digest, entry.request.key

    few, many = trained_on(8), trained_on(64)
    assert [a == b for a, b in zip(few, many, strict=True)] == [same, same, False]


def test_the_same_text_in_another_format_finds_its_run(folder, english, capsys):
    (first,) = scored(tiny(corpora=[LETTERS]))
    before = weights_in(folder)
    Path("l.jsonl").write_text("".join(json.dumps({"text": t}) + "\n" for t in english[:80]))
    (second,) = scored(tiny(corpora=[LETTERS | {"path": "l.jsonl"}]))
    assert second == first and weights_in(folder) == before
    assert "trained already" in capsys.readouterr().out


def test_a_larger_test_sample_scores_the_same_weights_and_the_curve_stays(folder):
    (first,), before = scored(tiny()), weights_in(folder)
    (second,) = scored(tiny(evaluation={"test_windows": 64, "points": 4}))
    assert weights_in(folder) == before and second["curves"] == first["curves"]
    assert second["runs"][0]["bits_per_byte"] != first["runs"][0]["bits_per_byte"]


def test_too_many_epochs_are_refused_before_any_job_but_not_for_a_finished_run():
    scored(tiny())
    check_budgets(tiny(training={"max_epochs": 1e-3}))
    with pytest.raises(StudyError, match=r"too small.*`training\.steps` to \d+ or less"):
        check_budgets(tiny(training={"steps": 1_200_000}))
    with pytest.raises(StudyError, match="too small"):
        scored(tiny(training={"steps": 1_200_000}))


def test_a_score_or_receipt_copied_from_another_run_is_never_used():
    ours, theirs = tiny(), tiny(training={"steps": 13})
    scored(ours), scored(theirs)
    (own,), (other,), store = ours.cells, theirs.cells, ours.store
    assert not Receipts(ours).is_void(own.run, 0)
    shutil.copy(store.receipt(other.run, 0), store.receipt(own.run, 0))
    assert Receipts(ours).is_void(own.run, 0)
    shutil.copy(store.rows(other.scores, 0), store.rows(own.scores, 0))
    with pytest.raises(StudyError, match="made for other settings"):
        gather(ours, ours.pairs(), ["runs"])


def test_runs_on_text_that_a_data_set_no_longer_gives_are_not_pooled(folder):
    def study_of(lines):
        Path("set").mkdir(exist_ok=True)
        Path("set/train.txt").write_text("\n".join(lines))
        return tiny(corpora=[{"name": "hub", "dataset": str(folder / "set")}])

    lines = Path("letters.txt").read_text().split("\n\n")
    study = study_of(lines)
    scored(study)
    for stage in ("corpora", "tokenizers", "windows"):
        shutil.rmtree(Path(study.store.root, stage))
    study = study_of(lines[:-9])
    (cell,) = study.cells
    jobs.make(study, cell.run.windows)
    assert Receipts(study).is_void(cell.run, 0)
    with pytest.raises(StudyError, match="other text"):
        gather(study, study.pairs(), ["runs"])


@pytest.mark.parametrize(
    "pattern",
    [
        "runs/*/forward.safetensors",
        "runs/*/run.json",
        "windows/*/*/test.bin",
        "windows/*/*/manifest.json",
        "tokenizers/*/forward.json",
        "corpora/*/manifest.json",
    ],
)
def test_a_damaged_file_is_named_and_the_advice_mends_it(pattern):
    study = tiny()
    (whole,), (cell,) = scored(study), study.cells
    (file,) = Path(study.store.root).glob(pattern)
    file.write_bytes(file.read_bytes()[:-40])
    Path(study.store.rows(cell.scores, 0)).unlink()
    with pytest.raises(StudyError, match=re.escape(str(file))) as caught:
        scored(study)
    for name in re.search(r"delete (.*) and run", str(caught.value))[1].split(" and "):
        path = file if name == "it" else Path(name)
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    jobs.make(study, cell.run.windows.tokenizers.corpus)
    jobs.make(study, cell.run.windows)
    if Receipts(study).is_void(cell.run, 0):
        Path(study.store.receipt(cell.run, 0)).unlink()
    assert scored(study)[0]["runs"] == whole["runs"]


def test_a_job_that_finishes_second_leaves_the_first_ones_run(folder, monkeypatch):
    study = tiny()
    (cell,), train_pair, first = study.cells, obtaining.train_pair, {}

    def overtaken(*arguments):
        monkeypatch.setattr(obtaining, "train_pair", train_pair)
        runs = train_pair(*arguments)
        obtaining.obtain(study.store, replace(cell.run), 0, "orphan")
        first.update(weights_in(folder))
        return runs

    monkeypatch.setattr(obtaining, "train_pair", overtaken)
    scored(study)
    assert first and weights_in(folder) == first and jobs.find_run(study.store, cell.run, 0).files()
    assert not list(study.store.checkpoints.iterdir())


def test_two_writers_of_one_file_leave_it_whole_and_no_scratch(folder):
    path = folder / "new/file"
    with storage.atomic(path) as slow:
        slow.write_text("same")
        storage.write_text(path, "same")
    assert [file.read_text() for file in path.parent.iterdir()] == ["same"]


def test_a_job_can_write_nothing_once_its_outline_is_gone(folder, monkeypatch):
    monkeypatch.setattr(storage, "_fence", [])
    (outline := folder / "outline").mkdir()
    storage.write_only_while(outline)
    storage.write_text(folder / "table", "current")
    with pytest.raises(FileNotFoundError), storage.atomic(folder / "table") as scratch:
        scratch.write_text("outdated")
        outline.rename(folder / "gone")
    assert (folder / "table").read_text() == "current"


def test_a_curve_is_never_shown_for_other_validation_text():
    """Swapping the two shares leaves the training text as it is."""
    shares = [{"test": 0.1, "validation": 0.2}, {"test": 0.2, "validation": 0.1}]
    (first,), (second,) = (scored(tiny(corpora=[LETTERS], split=split)) for split in shares)
    assert first["runs"][0]["run"] == second["runs"][0]["run"]
    assert first["runs"][0]["bits_per_byte"] != second["runs"][0]["bits_per_byte"]
    assert first["curves"] and not second["curves"]


def test_values_that_turn_out_to_give_the_same_runs_are_refused():
    def check(megabytes):
        study = tiny(corpora=[LETTERS], grid={"settings": {"tokenizer.training_mb": megabytes}})
        for cell in study.cells:
            jobs.make(study, cell.run.windows)
        check_distinct(study)

    check([0.005, 1])
    with pytest.raises(
        StudyError, match=r"`tokenizer\.training_mb` at 1\.0 and 4\.0 give the same"
    ):
        check([1, 4])


def test_a_mistake_in_an_experiment_stops_prune_from_taking_its_runs():
    def study_with(weights):
        losses = [{"kind": "contrast", "weights": weights}] * len(weights)
        return tiny(objectives={"losses": losses, "walks": {"steps": 2}})

    study = study_with([1])
    jobs.make(study, list(study.answers("objectives"))[-1].request, 0)
    assert find_unused(study, []) == []
    with pytest.raises(StudyError, match="repeats contrast"):
        find_unused(study_with([1, 2]), [])


def test_prune_keeps_both_pairs_of_a_crossed_seed_and_takes_both_of_a_dropped_one():
    def unused(pairing, seeds):
        study = tiny(grid={"pairings": [pairing], "seeds": seeds})
        return Counter(each.path.parts[3] for each in find_unused(study, []))

    scored(tiny(grid={"pairings": ["crossed"], "seeds": [0, 1]}))
    assert not unused("crossed", [0, 1])
    kinds = ("runs", "trunks", "receipts", "scores", "passages", "windows", "tokenizers")
    assert unused("crossed", [0]) == dict.fromkeys(kinds, 2)
    assert unused("exact", [0])["runs"] == 3


def test_opening_keeps_a_users_own_files_and_takes_in_a_run_that_was_copied_to_runs(folder):
    study, other = tiny(), tiny(training={"steps": 13})
    scored(study)
    open_study(study, outline_of(study, ""))
    before, (shown,) = weights_in(folder), Path("results/tiny").glob("runs/**/seed0")
    own = [shown / "tuned/m.safetensors", Path("results/tiny/corpora/sotu/notes.txt")]
    for file in own:
        file.parent.mkdir(exist_ok=True)
        file.write_text("mine")
    shutil.rmtree(study.store.runs)
    aside = open_study(other, outline_of(other, ""))
    assert [(aside / f.relative_to("results/tiny")).read_text() for f in own] == ["mine"] * 2
    assert len([file for file in aside.rglob("*") if file.is_file()]) == 2
    assert {k: v[1] for k, v in weights_in(folder).items()} == {k: v[1] for k, v in before.items()}
