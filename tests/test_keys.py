"""What decides a run, and what does not."""

import dataclasses
import os
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

import jobs
from jobs import scored, tiny
from reversal_invariance.config import loading
from reversal_invariance.corpus.settings import Source, Split
from reversal_invariance.errors import StudyError
from reversal_invariance.models.settings import Architecture, Size
from reversal_invariance.store.keys import key_data
from reversal_invariance.study import fingerprints
from reversal_invariance.study.work import in_order
from reversal_invariance.tokenization.settings import TokenizerSettings
from reversal_invariance.training import requests
from reversal_invariance.training.jobs import training_windows
from reversal_invariance.training.objectives.settings import ObjectiveSettings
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
        {"training": {"schedule": "nested"}, "split": {"duplicates": "loose"}},
    ],
    ids=str,
)
def test_what_decides_no_weights_asks_for_the_same_run(changes):
    assert key(**changes) == key()


def test_whatever_decides_them_asks_for_another():
    changes = [
        {},
        {"training": {"schedule": "fitted"}},
        {"split": {"duplicates": "exact"}},
        {"sizes": {"tiny": {"width": 16, "recipe": "shift"}}},
        {"reversal": "word"},
        {"corpora": [LETTERS | {"documents": "line"}]},
        {"corpora": [LETTERS | {"max_mb": 0.01}]},
        {"sizes": {"tiny": {"width": 16, "heads": 4, "recipe": "modern"}}},
        {"sizes": {"tiny": {"width": 16, "recipe": "gpt2"}}},
        *({"split": {name: value}} for name, value in [("seed", 1), ("test", 0.2)]),
        *({"tokenizer": {name: 300}} for name in ("vocab_size", "training_mb")),
        *({"training": {name: 7}} for name in ("steps", "batch_size", "learning_rate_scale")),
        *({"training": {"objective": {"kind": "contrast", "weight": w}}} for w in (0, 1)),
        *({"grid": {k: [v]}} for k, v in [("pairings", "standard"), ("positions", "none")]),
        {"grid": {"contexts": [32]}},
    ]
    assert len({key(**change) for change in changes}) == len(changes)


@pytest.mark.parametrize("is_cached", [False, True])
def test_a_files_content_counts_and_its_date_does_not(monkeypatch, is_cached):
    monkeypatch.setattr(fingerprints, "_QUICKLY_READ", 0 if is_cached else 10**9)
    monkeypatch.setattr(fingerprints, "_SETTLED_NS", -1)
    file, before = Path("letters.txt"), key()
    status = file.stat()
    os.utime(file, (1, 1))
    assert key() == before
    file.write_text(file.read_text().replace("the", "teh", 1))
    os.utime(file, (1, 1))
    assert file.stat().st_size == status.st_size and key() != before
    assert Path(".snakemake").exists() == is_cached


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
        dropout: float | None = None

    Later.__name__ = Training.__name__
    assert key_data(Later(steps=9)) == key_data(Training(steps=9)) != key_data(Later(9, dropout=1))
    before = key()
    monkeypatch.setattr(requests, "REVISION", requests.REVISION + 1)
    assert key() != before


def test_more_questions_train_nothing():
    def trained_on(questions):
        study = tiny(reasoning_order={"questions": questions, "problems": 200})
        entry = next(study.answers("reasoning-order"))
        windows = training_windows(study.store, entry.request.run, 0)
        return entry.request.run.key, windows.digest, entry.request.key

    few, many = trained_on(8), trained_on(64)
    assert [a == b for a, b in zip(few, many, strict=True)] == [True, True, False]


@pytest.fixture
def set_default(monkeypatch):
    """As if the declaration had been edited."""

    def edit(kind, name, value):
        field, init = kind.__dataclass_fields__[name], kind.__init__
        monkeypatch.setattr(field, "default", value)
        monkeypatch.setattr(kind, name, value)
        if field.kw_only:
            monkeypatch.setitem(init.__kwdefaults__, name, value)
        else:
            defaults = list(init.__defaults__)
            names = [each.name for each in dataclasses.fields(kind) if not each.kw_only]
            defaults[names.index(name) - len(names)] = value
            monkeypatch.setattr(init, "__defaults__", tuple(defaults))
        loading._adapter.cache_clear()

    yield edit
    loading._adapter.cache_clear()


def keys_of(**changes):
    """Of all that the study stores, and the identity of its run."""
    study = tiny(**changes)
    stored = in_order(jobs.read_by_tables(study), lambda _: False)
    return [item.name for item in stored], study.cells[0].run.identity("windows", 0)


def on_letters(**keys):
    return {"corpora": [LETTERS | keys]}


@pytest.mark.parametrize(
    "kind, name, other, written",
    [
        (Training, "batch_size", 8, lambda value: {"training": {"batch_size": value}}),
        (Training, "schedule", "fitted", lambda value: {"training": {"schedule": value}}),
        (Split, "test", 0.2, lambda value: {"split": {"test": value}}),
        (Split, "duplicates", "exact", lambda value: {"split": {"duplicates": value}}),
        (TokenizerSettings, "training_mb", 1, lambda value: {"tokenizer": {"training_mb": value}}),
        (Size, "recipe", "gpt2", lambda value: {"sizes": {"tiny": {"recipe": value}}}),
        (Source, "encoding", "latin-1", lambda value: on_letters(encoding=value)),
    ],
    ids=lambda part: part if isinstance(part, str) else "",
)
def test_a_key_follows_the_value_and_not_the_default(set_default, kind, name, other, written):
    default = getattr(kind, name)
    before = [keys_of(**written(value)) for value in (default, other)]
    assert before[0] != before[1]
    set_default(kind, name, other)
    assert [keys_of(**written(value)) for value in (default, other)] == before


def test_a_config_that_leaves_a_value_out_follows_the_default(set_default):
    before, other = keys_of(**on_letters()), keys_of(**on_letters(encoding="latin-1"))
    set_default(Source, "encoding", "latin-1")
    assert keys_of(**on_letters()) == other != before


@pytest.mark.parametrize(
    "kind, name, other",
    [
        (Source, "split", "all"),
        (Source, "encoding", "latin-1"),
        (Architecture, "tied", True),
    ],
)
def test_the_default_of_a_setting_without_a_say_is_in_no_key(set_default, kind, name, other):
    before = keys_of()
    set_default(kind, name, other)
    assert keys_of() == before


def test_a_setting_that_the_objective_ignores_is_in_no_key():
    def key_with(kind, order):
        run, objective = tiny().cells[0].run, ObjectiveSettings(kind, weight=1, order=order)
        return replace(run, training=replace(run.training, objective=objective)).key

    assert key_with("contrast", 4) == key_with("contrast", 5)
    assert key_with("divergence", 4) != key_with("divergence", 5)
