"""The workflow away from its checkout."""

import json
import re
import subprocess

import polars as pl
import pytest
import yaml

import smoke
from jobs import check_random_weights_briefly
from reversal_invariance.cli.question import Question
from samples import ROOT

pytestmark = pytest.mark.deployment

MODULE = """
from reversal_invariance import SNAKEFILE

configfile: "smoke.yaml"

module reversal:
    snakefile: SNAKEFILE
    config: config

use rule * from reversal as reversal_*

rule count:
    input: "results/smoke/tables/runs.csv"
    output: "lines.txt"
    shell: "wc -l < {input} > {output}"
"""


def run_command(programs, folder, *targets):
    smoke.run([programs / "reversal-invariance", "init", "smoke"], folder)
    arguments = [*targets, "--cores", "2", "--configfile", "smoke.yaml", "--printshellcmds"]
    log = smoke.run([programs / "reversal-invariance", *arguments], folder)
    assert "reversal_invariance_workflow/Snakefile" in log and str(ROOT / "Snakefile") not in log
    return json.loads((folder / "results/smoke/provenance.json").read_text())["code"]


def test_a_wheel_runs_the_smoke_study_in_an_empty_folder(from_wheel, local, tmp_path):
    code = run_command(from_wheel, tmp_path)
    assert smoke.tables(tmp_path) == smoke.tables(local)
    drawn = [file.stem for file in tmp_path.glob("results/smoke/figures/*.png")]
    report = (tmp_path / "results/smoke/report.html").read_text()
    assert "effects" in drawn and set(re.findall(r'id="figure-([\w-]+)"', report)) == set(drawn)
    original = json.loads((local / "results/smoke/provenance.json").read_text())["code"]
    assert code == original | {"commit": None}


def test_ask_answers_from_a_wheel_and_leaves_a_study_that_can_grow(from_wheel, english, tmp_path):
    (tmp_path / "my letters.txt").write_text("\n\n".join(english))
    question = Question({"name": "my-letters", "path": "my letters.txt", "max_mb": 20})
    check_random_weights_briefly(tmp_path, yaml.safe_load(question.text()))
    command = [from_wheel / "reversal-invariance", "ask", "my letters.txt", "--minutes", "0.1"]
    printed = smoke.run(command, tmp_path)
    assert len(list(tmp_path.glob("results/*/store/random-checks/*"))) == 1, "It was not spared."
    gaps = pl.read_csv(tmp_path / "results/ask-my-letters/tables/gaps.csv")
    assert gaps["seeds"].to_list() == [3, 3] and len(printed.splitlines()) < 80
    said = " ".join(printed.split())
    gap, verdict = gaps.sort("steps")["gap_pct", "verdict"].row(-1)
    assert f"(direction {gap:+.2f}%" in said and f"Verdict: {verdict}" in said
    assert gaps["pairing", "steps"].rows() == [("crossed", 75), ("crossed", 300)]
    assert "it changed by" in said
    config = tmp_path / "ask-my-letters.yaml"
    config.write_text(config.read_text().replace("[0, 1, 2]", "[0, 1, 2, 3]"))
    jobs = smoke.run([command[0], "-n", "--configfile", config], tmp_path)
    trained = re.findall(r"job=\S+_seed_(\d+)", jobs)
    assert trained and set(trained) == {"3"}


def test_a_git_url_runs_it_too_and_records_its_commit(from_git, local, tmp_path):
    smoke.spare_jobs(local, tmp_path)
    code = run_command(from_git, tmp_path, "tables")
    assert smoke.tables(tmp_path) == smoke.tables(local)
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=ROOT, text=True)
    assert code["commit"] == head.strip()


def test_it_works_as_a_module(from_wheel, local, tmp_path):
    smoke.spare_jobs(local, tmp_path)
    smoke.run([from_wheel / "reversal-invariance", "init", "smoke"], tmp_path)
    (tmp_path / "Snakefile").write_text(MODULE)
    smoke.run([from_wheel / "python", "-m", "snakemake", "reversal_all", "count", "-c2"], tmp_path)
    assert smoke.tables(tmp_path) == smoke.tables(local)
    assert int((tmp_path / "lines.txt").read_text()) == smoke.tables(local)["runs"].count("\n")
