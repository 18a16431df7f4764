"""Each page of the manual opens with an example, and that example works."""

import json
import re
import shlex
import sys
from pathlib import Path

import pytest

import smoke
from samples import ROOT

PAGES = {page.stem: page.read_text() for page in sorted(ROOT.glob("docs/*.md"))}
EXAMPLE = re.compile(r"```(python|sh)\n(.*?)```", re.S)
# The tests of the installed wheel run `ask`, and those of the workflow redraw a published study.
RUN_ELSEWHERE = ("reversal-invariance ask ", "make figures")


def opening(page):
    """The language and the text of its first example that can be run."""
    return EXAMPLE.search(PAGES[page]).groups()


def pages_in(language):
    return [page for page in PAGES if opening(page)[0] == language]


@pytest.mark.parametrize("page", PAGES)
def test_the_example_comes_first(page):
    """Words are counted, since a line can be of any length."""
    before = PAGES[page][: EXAMPLE.search(PAGES[page]).start()]
    assert len(before.split()) <= 80


@pytest.mark.parametrize("page", pages_in("python"))
def test_an_example_in_python_runs(page, local, tmp_path, monkeypatch, capsys):
    (tmp_path / "results").mkdir()
    (tmp_path / "results/default").symlink_to(local / "results/smoke")
    (tmp_path / "results/published").symlink_to(ROOT / "results/published")
    monkeypatch.chdir(tmp_path)
    exec(code := opening(page)[1], {})
    printed = capsys.readouterr().out
    assert printed.strip() or "\nassert " in code
    assert "shape: (0," not in printed, "It prints an empty table."


def commands():
    for page in pages_in("sh"):
        for line in opening(page)[1].splitlines():
            if not line.startswith(RUN_ELSEWHERE):
                yield line.replace("make study CONFIG=", "snakemake --cores 2 --configfile ")


@pytest.mark.deployment
@pytest.mark.parametrize("line", list(commands()))
def test_a_command_finds_its_target_and_plans_its_jobs(line, english, tmp_path):
    """These take hours in all, so they are dry runs. Other tests train such studies, in small."""
    (tmp_path / "config").symlink_to(ROOT / "config")
    (tmp_path / "data").mkdir()
    (tmp_path / "data/letters.jsonl").write_text(
        "".join(json.dumps({"body": text}) + "\n" for text in english)
    )
    letters = re.search(r"```yaml\n(.*?)```", PAGES["own-corpus"], re.S)[1]
    (tmp_path / "letters.yaml").write_text(letters)
    (tmp_path / "my.yaml").write_text("study: mine")
    (tmp_path / "longer.yaml").write_text("training: {steps: 900}")
    program, *arguments = shlex.split(line, comments=True)
    where = ["--snakefile", ROOT / "Snakefile"] if program == "snakemake" else []
    command = [Path(sys.executable).with_name(program), *arguments, *where, "--dry-run"]
    output = smoke.run_cold(command, tmp_path, HF_HUB_OFFLINE="0")
    target, planned = "all" if arguments[0].startswith("-") else arguments[0], smoke.jobs_in(output)
    if "/" in target:
        assert re.search(rf"^ +output: .*{re.escape(target)}", output, re.M)
    else:
        assert planned[target] == 1
    assert bool(planned["train_pair"]) == (target != "plan")
