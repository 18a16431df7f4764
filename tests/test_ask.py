"""`ask`, up to the point where it hands its study to Snakemake."""

import json
import random
import sys
from pathlib import Path

import pytest
import yaml
from hypothesis import given

import jobs
from reversal_invariance.console import ask, main
from reversal_invariance.console.options import corpus_entry, parse
from reversal_invariance.console.question import Question
from reversal_invariance.study.as_written import typed
from reversal_invariance.study.design import Study
from samples import awkward_text


class Machine:
    """Takes ten seconds for a pair."""

    cores = 1

    def __init__(self, *_):
        pass

    def seconds_for(self, study):
        return 10 * len(list(study.pairs()))


def read_here(_, study):
    jobs.make(study, next(study.reversals()).request)


@pytest.fixture
def asked(tmp_path, monkeypatch):
    """Gives the study that would be run."""
    monkeypatch.chdir(tmp_path)
    started = []
    monkeypatch.setattr(ask, "Machine", Machine)
    monkeypatch.setattr(ask, "_read", read_here)
    monkeypatch.setattr(ask.time, "monotonic", lambda: 0)
    monkeypatch.setattr(ask, "become_snakemake", lambda *given: started.append(given[-1]))

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["", "ask", *arguments])
        main.main()
        return Study(yaml.safe_load(Path(started.pop()).read_bytes()))

    return run


def test_minutes_buy_seeds_and_keep_the_earlier_runs(asked, english, capsys):
    Path("a.txt").write_text("\n\n".join(english))
    first = asked("a.txt")
    cells = [(c.labels["corpus"], c.labels["segmentation"], len(c.seeds)) for c in first.cells]
    before, after = "space-before", "space-after"
    assert cells == [("a", before, 8), ("a-shuffled", before, 8), ("a", after, 8)]
    assert "documents" in (said := capsys.readouterr().out) and "about 4.0 minutes" in said
    longer = asked("a.txt", "--minutes", "10.2")
    assert [c.run.key for c in longer.cells] == [c.run.key for c in first.cells]
    assert longer.cells[0].seeds == list(range(20)) and "likelier" in capsys.readouterr().out
    assert asked("a.txt").resolved == asked("a.txt", "--minutes", "1").resolved == longer.resolved
    assert len(asked("a.txt", "--minutes", "0.1", "--name", "no").cells[0].seeds) == 3


def test_a_config_that_was_edited_or_is_for_other_options_is_kept(asked, english):
    Path("a.txt").write_text("\n\n".join(english))
    asked("a.txt")
    with pytest.raises(SystemExit, match="--name"):
        asked("a.txt", "--documents", "line")
    config = Path("ask-a.yaml")
    config.write_text(edited := config.read_text() + "# mine\n")
    with pytest.raises(SystemExit, match=r"--configfile ask-a\.yaml"):
        asked("a.txt")
    assert config.read_text() == edited


def test_seeds_that_were_trained_count_even_if_the_config_is_gone(asked, english, capsys):
    Path("a.txt").write_text("\n\n".join(english))
    study = asked("a.txt")
    for seed in range(5):
        (receipt := Path(study.store.receipt(study.cells[0].run, seed))).parent.mkdir(parents=True)
        receipt.touch()
    Path("ask-a.yaml").unlink()
    assert len(asked("a.txt", "--minutes", "4").cells[0].seeds) == 8
    assert "Its 5 earlier seeds" in capsys.readouterr().out


def test_the_working_folder_is_read_without_the_studys_own_files(asked, english):
    for index in range(30):
        Path(f"{index}.txt").write_text("\n".join(english[index::30]))
    first = asked(".", "--name", "a")
    Path("results/ask-a/answer.txt").write_text("An answer")
    assert asked(".", "--name", "a").cells[0].run.key == first.cells[0].run.key
    with pytest.raises(SystemExit, match="would be read as text"):
        asked(".", "--name", "b", "--format", "text")


def test_a_text_without_spaces_gets_one_cell_and_is_told_why(asked, capsys):
    letters = random.Random(0)
    genes = ("".join(letters.choices("ACGT", k=3000)) for _ in range(80))
    Path("遺伝子.jsonl").write_text("\n".join(json.dumps({"1": gene}) for gene in genes))
    (cell,) = asked("遺伝子.jsonl", "--text-column", "1").cells
    said = capsys.readouterr().out
    assert (
        cell.labels["corpus"].startswith("text-")
        and "too few spaces" in said
        and "not shuffled" in said
    )


def test_too_little_text_is_told_how_much_is_needed(asked, english):
    Path("a.txt").write_text("\n\n".join(english[:30]))
    with pytest.raises(SystemExit, match=r"only [\d,]+ bytes.*at least 200,000 bytes"):
        asked("a.txt")
    assert not Path("ask-a.yaml").exists()


@pytest.mark.parametrize(
    "arguments, entry",
    [
        ("data/*/*.py --format text", {"name": "data", "path": "data/*/*.py", "format": "text"}),
        ("./a/ --separator \\n%", {"name": "a", "path": "a", "separator": "\n%"}),
        ("--dataset a/b.c --config 2024", {"name": "b", "dataset": "a/b.c", "config": "2024"}),
        ("--splits train=x.txt test=y", {"name": "x", "splits": {"train": "x.txt", "test": "y"}}),
        (
            "t.csv --columns id no --quoted no --max-mb 1e2",
            {"name": "t", "path": "t.csv", "columns": ["id", "no"], "quoted": False, "max_mb": 100},
        ),
    ],
)
def test_options_are_the_keys_of_a_corpus(arguments, entry):
    config = typed({"corpora": [corpus_entry(parse(arguments.split()))]})
    assert config["corpora"] == [{"max_mb": 20} | entry]


@pytest.mark.parametrize(
    "wrong",
    ["", "a --minutes nan", "a --minutes 1e9", "a --cores 0", "a b", "a --name é", "--splits a"],
)
def test_wrong_options_are_refused(wrong, capsys):
    with pytest.raises(SystemExit):
        parse(wrong.split())
    assert "error:" in capsys.readouterr().err


@given(awkward_text)
def test_any_text_comes_back_from_the_config(text):
    corpus = {"name": "no", "path": f"{{study}}: {text}", "separator": f"\n{text}\n\n"}
    config = yaml.safe_load(Question(corpus, 3, True, True).text())
    assert config["corpora"][0] == corpus and config["sweeps"][0]["corpora"] == ["no"]
