"""`ask`, up to the point where it hands its study to Snakemake."""

import json
import random
import sys
from pathlib import Path

import pytest
import yaml
from hypothesis import given

import jobs
from reversal_invariance.cli import ask, main
from reversal_invariance.cli.options import corpus_entry, parse
from reversal_invariance.cli.question import Question, alpha_of, steps_for
from reversal_invariance.config.as_written import typed
from reversal_invariance.study.design import Study
from samples import awkward_text


class Machine:
    """Takes ten seconds for a seed's two pairs at both budgets."""

    description = "a fake"

    def __init__(self, _study, _cores, gpu_jobs):
        self.gpu_jobs = gpu_jobs

    def seconds_for(self, study):
        return 2.5 * len(list(study.pairs()))


def read_here(_, study):
    jobs.make(study, next(study.reversals()).request)


@pytest.fixture
def asked(tmp_path, monkeypatch):
    """Gives the study that would be run. Its `started` has each command line."""
    monkeypatch.chdir(tmp_path)
    started = []
    monkeypatch.setattr(ask, "Machine", Machine)
    monkeypatch.setattr(ask, "visible_cards", list)
    monkeypatch.setattr(ask, "_read", read_here)
    monkeypatch.setattr(ask.time, "monotonic", lambda: 0)
    monkeypatch.setattr(ask, "become_snakemake", lambda *given: started.append(given))

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["", "ask", *arguments])
        main.main()
        return Study(yaml.safe_load(Path(started[-1][-1]).read_bytes()))

    run.started = started
    return run


def plan_of(study):
    """Its seeds, its budgets and its level."""
    budgets = [cell.labels["steps"] for cell in study.cells]
    return len(study.cells[0].seeds), budgets, pytest.approx(study.config.statistics.alpha)


def test_minutes_buy_seeds_and_steps_and_keep_the_earlier_runs(asked, english, capsys):
    Path("a.txt").write_text("\n\n".join(f"{n} {text}" for n in "abc" for text in english))
    first = asked("a.txt", "--minutes", "0.1")
    assert plan_of(first) == (3, [150, 600], 0.05 / 2)
    assert {cell.labels["pairing"] for cell in first.cells} == {"crossed"}
    assert "documents" in (said := capsys.readouterr().out) and "30 seconds" in " ".join(
        said.split()
    )
    more = asked("a.txt", "--minutes", "0.9")
    assert plan_of(more) == (5, [150, 600], 0.05 / 6) and "number 2" in capsys.readouterr().out
    assert {e.request.key for e in first.pairs()} < {e.request.key for e in more.pairs()}
    longer = asked("a.txt", "--minutes", "1")
    assert plan_of(longer) == (6, [300, 1200], 0.05 / 12)
    assert asked("a.txt").resolved == asked("a.txt", "--minutes", "0.5").resolved == longer.resolved
    assert "too few for another seed" in capsys.readouterr().out


@pytest.mark.parametrize(
    "seeds, megabytes, steps",
    [(3, 20, 600), (5, 20, 600), (6, 20, 1200), (12, 20, 2400), (12, 1, 1200), (500, 0.2, 300)],
)
def test_the_budget_doubles_with_the_seeds_until_the_text_is_worn_out(seeds, megabytes, steps):
    assert steps_for(seeds, megabytes * 10**6) == steps


def test_the_levels_of_all_asks_sum_to_five_percent():
    levels = [alpha_of(number) for number in range(1, 10_000)]
    assert 0.04999 < sum(levels) < 0.05


@pytest.mark.parametrize("cards, options", [([], ()), (["0", "1"], ("--resources", "gpu=8"))])
def test_jobs_share_a_gpu(asked, english, monkeypatch, cards, options):
    Path("a.txt").write_text("\n\n".join(english))
    monkeypatch.setattr(ask, "visible_cards", lambda: cards)
    assert len(asked("a.txt", "--cores", "16").cells[0].seeds) == 24  # in the usual four minutes
    assert asked.started == [(*options, "--cores", "16", "--configfile", "ask-a.yaml")]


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


def test_earlier_asks_count_even_if_the_config_is_gone(asked, english):
    Path("a.txt").write_text("\n\n".join(english))
    first = asked("a.txt", "--minutes", "1")
    Path("ask-a.yaml").unlink()
    assert asked("a.txt").resolved == first.resolved
    Path("ask-a.yaml").unlink()
    assert plan_of(asked("a.txt", "--minutes", "2")) == (12, [75, 300], 0.05 / 6)
    Path("ask-a.yaml").unlink()
    assert plan_of(asked("a.txt", "--minutes", "2", "--max-mb", "9"))[2] == 0.05 / 12
    assert plan_of(asked("a.txt", "--minutes", "2", "--name", "b")) == (12, [75, 300], 0.05 / 2)


def test_the_working_folder_is_read_without_the_studys_own_files(asked, english):
    for index in range(30):
        Path(f"{index}.txt").write_text("\n".join(english[index::30]))
    first = asked(".", "--name", "a")
    Path("results/ask-a/answer.txt").write_text("An answer")
    assert asked(".", "--name", "a").cells[0].run.key == first.cells[0].run.key
    with pytest.raises(SystemExit, match="would be read as text"):
        asked(".", "--name", "b", "--format", "text")


def test_a_text_without_spaces_or_a_latin_name_is_crossed_too(asked):
    letters = random.Random(0)
    genes = ("".join(letters.choices("ACGT", k=3000)) for _ in range(80))
    Path("遺伝子.jsonl").write_text("\n".join(json.dumps({"1": gene}) for gene in genes))
    cell, _ = asked("遺伝子.jsonl", "--text-column", "1").cells
    assert cell.labels["corpus"].startswith("text-") and cell.labels["pairing"] == "crossed"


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
    config = yaml.safe_load(Question(corpus, 3).text())
    assert config["corpora"][0] == corpus
