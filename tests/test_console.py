"""What the command line shows: progress, failures and Ctrl-C, with or without a solver."""

import os
import signal
import subprocess
import sys
import time
import traceback
from contextlib import chdir
from pathlib import Path

import pytest
import yaml
from snakemake.cli import get_argument_parser, parse_config

import jobs
import smoke
from reversal_invariance.cli import command_line, main
from reversal_invariance.cli.launching import LOGGER
from reversal_invariance.training import progress
from reversal_invariance.upgrade import command as upgrade
from samples import ROOT
from snakemake_logger_plugin_reversal_invariance import display
from snakemake_logger_plugin_reversal_invariance.console import Console
from snakemake_logger_plugin_reversal_invariance.logs import Log, cause_in

RESUME = "Interrupted. Finished work is kept: run the same command again to resume."
# It logs what rules/common.smk does, and its jobs take no time.
SNAKEFILE = """
logger.warning("A warning")
logger.info("The answer goes to answer.txt.", extra={"answer": "answer.txt"})
onstart:
    logger.info("The store lacks 2 values.", extra={"expected_seconds": {"a": 1, "b": 1}})
rule all:
    input: "a.json", "b.json"
    output: "answer.txt"
    log: "all.log"
    shell: "echo 'To be read' > {log}; echo 'The answer' > {output}"
rule store:
    output: "{job}.json"
    log: "{job}.log"
    shell: "(echo Noise; echo 'Caution: mind') > {log}; touch {output}"
rule killed:
    log: "killed.log"
    shell: "exit 137"
"""
# PuLP ships its solver for x86 alone. This is how the kernel refuses it on another processor.
WITHOUT_SOLVER = """
import sys, pulp, snakemake.cli
pulp.PULP_CBC_CMD.pulp_cbc_path = sys.argv.pop(1)
snakemake.cli.main()
"""


def command(folder, target, **changes):
    (config := folder / "a.yaml").write_text(yaml.safe_dump(jobs.changed(jobs.TINY, **changes)))
    return smoke.command(folder, target, config=config)


def test_it_runs_where_the_solver_cannot_and_prints_what_it_read(tmp_path):
    (solver := tmp_path / "cbc").write_bytes(b"\xcf\xfa\xed\xfe" + bytes(100))
    solver.chmod(0o755)
    (folder := tmp_path / "<b> {x}").mkdir()
    (folder / "<b>.jsonl").write_bytes((ROOT / "tests/data/inputs/good.jsonl").read_bytes())
    (folder / "README.md").write_text("About")
    arguments = command(tmp_path, "corpora", corpora=[{"name": "no", "path": folder.name}])[3:]
    # With more jobs than cores, there is a choice to solve.
    arguments = [sys.executable, "-c", WITHOUT_SOLVER, solver, *arguments, "--cores", "1"]
    assert "Exec format error" in smoke.run([*arguments, "--scheduler", "ilp"], succeeds=False)
    output = smoke.run([*arguments, LOGGER, "--no-hooks"])
    assert "no: 60 documents" in output and "Not read as data: '<b> {x}/README.md'" in output


def test_it_shows_warnings_cautions_and_what_is_to_be_read_and_logs_the_rest(tmp_path):
    (tmp_path / "Snakefile").write_text(SNAKEFILE)
    arguments = [*smoke.SNAKEMAKE, LOGGER, "--cores", "1", "--scheduler", "greedy"]
    assert smoke.run(arguments, tmp_path) == "A warning\nCaution: mind\nTo be read\n"
    (log,) = tmp_path.glob(".snakemake/log/*")
    assert smoke.jobs_in(log.read_text()) == {"store": 2, "all": 1}
    again = smoke.run(arguments, tmp_path)
    assert again.startswith("The answer\n") and "Nothing to be done" in again
    # As if a profile had asked for it.
    assert smoke.jobs_in(smoke.run([*arguments, "-nF"], tmp_path)) == {"store": 2, "all": 1}
    killed = smoke.run([*arguments, "killed"], tmp_path, succeeds=False).splitlines()
    assert killed[1:3] == ["Error: a job stopped.", "That was in job 0, of killed. See killed.log"]


def interrupted(arguments, is_ready):
    """What it prints, after Ctrl-C at a terminal."""
    with subprocess.Popen(
        [*arguments, LOGGER],
        env=smoke.COLD,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as workflow:
        while not is_ready():
            assert workflow.poll() is None, workflow.stderr.read()
            time.sleep(0.1)
        os.killpg(workflow.pid, signal.SIGINT)
        output = workflow.communicate(timeout=120)[1]
    assert workflow.returncode != 0
    return output


def test_ctrl_c_in_training_ends_with_how_to_resume_and_no_traceback(tmp_path):
    training = {"steps": 100_000, "max_epochs": 1000}
    with chdir(tmp_path):
        study = jobs.tiny(training=training)
        jobs.make(study, next(study.pairs()).request.run.windows)
    saved = "results/tiny/store/checkpoints/*/forward.safetensors"
    arguments = command(tmp_path, "train", training=training)
    output = interrupted(arguments, lambda: any(tmp_path.glob(saved)))
    assert "Traceback" not in output and "Error" not in output and "incomplete" not in output
    assert output.splitlines()[-1] == RESUME


def test_ctrl_c_before_any_job_ends_likewise(tmp_path):
    (file := tmp_path / "Snakefile").write_text("import time\nopen('begun', 'w')\ntime.sleep(100)")
    arguments = [*smoke.SNAKEMAKE, "--cores", "1", "--snakefile", file, "--directory", tmp_path]
    output = interrupted(arguments, (tmp_path / "begun").exists)
    assert "Traceback" not in output and output.splitlines()[-1] == RESUME


def test_a_failure_shows_its_cause_and_where_the_logs_are(tmp_path):
    with chdir(tmp_path):
        jobs.make(study := jobs.tiny(), study.base.corpus("sotu"))
    arguments = command(tmp_path, "train", tokenizer={"vocab_size": 400_000})
    output = smoke.run([*arguments, LOGGER], succeeds=False)
    errors = [line.partition(" 400000")[0] for line in output.splitlines() if "Error" in line]
    assert errors == ["Error: The corpus is too small for `tokenizer.vocab_size`"]
    assert len(output.splitlines()) < 12 and "logs/train_tokenizers" in output
    assert Path(output.split()[-1]).parent == tmp_path / ".snakemake/log"


def test_the_plugin_is_light_and_leaves_the_library_to_the_snakefile():
    code = "import sys, snakemake_logger_plugin_reversal_invariance; print(*sys.modules)"
    loaded = smoke.run([sys.executable, "-c", code], PYTHONPATH=str(ROOT / "src")).split()
    assert not {"reversal_invariance", "tqdm", "snakemake"} & set(loaded)


def test_the_cause_is_our_message_or_the_last_exception():
    try:
        try:
            {}["a"]
        except KeyError as error:
            raise OSError("No space left") from error
    except OSError:
        trace = traceback.format_exc()
    assert cause_in(f"noise\n{trace}") == "Error: OSError: No space left"
    assert cause_in("noise\nError: two\nlines\n") == "Error: two\nlines"
    assert cause_in("noise") is None


def test_progress_and_cautions_are_read_from_a_log_as_it_grows(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0)
    progress.Progress("a", ["forward", "reversed"], 10).advance("reversed", 5, 1.0)
    log = Log(tmp_path / "log", time.time())
    assert (log.new_cautions(), log.share_done) == ([], 0)
    log.path.write_text("Caution: one\n20% to 60% of this job: runs for a\n")
    assert (log.new_cautions(), log.share_done) == (["Caution: one"], 0.2)
    log.path.write_text(f"{log.whole()}{capsys.readouterr().err}Caution: t")
    assert (log.new_cautions(), log.share_done) == ([], pytest.approx(0.5))
    log.path.write_text(f"{log.whole()}wo\n60% to 100% of this job: scores for a\n")
    assert (log.new_cautions(), log.share_done) == (["Caution: two"], 0.6)


def test_the_log_of_an_earlier_attempt_is_passed_over(tmp_path):
    (path := tmp_path / "log").write_text("Error: old\n")
    os.utime(path, (0, time.time() - 60))
    log = Log(path, time.time())
    assert log.whole() == ""
    path.write_text("Error: new\n")
    assert log.whole() == "Error: new\n"


def test_time_left_follows_the_share_of_the_work_and_not_of_the_jobs(tmp_path, capsys, monkeypatch):
    quarter = display.Progress(0.25, 9, 10)
    assert display.status(quarter, 60) == "25% done, 9 of 10 jobs in 01:00, about 03:00 left"
    assert "left" not in display.status(display.Progress(0.001, 1, 10), 60)
    console = Console()
    console.jobs_by_rule, console.expected_seconds = {"train_pair": 3}, {"a": 8, "b": 58, "c": 28}
    for number, name in enumerate("ab"):
        console.start(number, "train_pair", name, [str(tmp_path / name)], time.time())
    console.finish(0)
    (tmp_path / "b").write_text("50% to 100% of this job: runs for b\n")
    monkeypatch.setattr(display, "_SECONDS_BETWEEN_LINES", 0)
    shown = display.Display(console.progress)
    shown.close()
    shown._show()
    assert capsys.readouterr().err.splitlines()[-1].startswith("40% done, 1 of 3 jobs")


@pytest.fixture
def handed(tmp_path, monkeypatch):
    """Runs the command, and gives the words that it hands to Snakemake."""
    monkeypatch.chdir(tmp_path)
    started = []
    monkeypatch.setattr(main, "become_snakemake", lambda *words: started.append(list(words)))

    def run(line):
        monkeypatch.setattr(sys, "argv", ["", *line.split()])
        main.main()
        return started.pop() if started else None

    return run


@pytest.mark.parametrize("line", ["plan", "-c2 -k", "-kj4 --report a.html", "-d np", "-- -n"])
def test_the_command_asks_for_our_display(handed, line):
    assert handed(line) == [LOGGER, *line.split()]


@pytest.mark.parametrize(
    "line",
    [
        *("-n", "plan -kp", "-nc2", "--dry-run", "-q", "--quiet rules progress", "--verbose"),
        *("--logger other", "--logger=other", "--dag", "--dag mermaid-js", "--summary", "-l"),
        *("--list-target-rules", "--list-changes code", "--lint", "--version"),
    ],
)
def test_the_command_leaves_other_output_to_snakemake(handed, line):
    assert handed(line) == line.split()


def test_our_own_flag_does_so_too_and_goes_no_further(handed):
    assert handed("--snakemake-output plan -c 1") == ["plan", "-c", "1"]


def test_the_options_that_the_command_knows_are_snakemakes():
    actions = get_argument_parser()._actions
    takes_values = {name: action.nargs != 0 for action in actions for name in action.option_strings}
    flags = [*command_line.OUTPUT_FLAGS, *command_line.SHORT_FLAGS]
    options = [*command_line.OUTPUT_OPTIONS, *command_line.SHORT_OPTIONS, "-c", "-C"]
    assert not any(takes_values[name] for name in flags) and all(takes_values[o] for o in options)
    assert {name for name in takes_values if len(name) == 2} <= {*flags, *options}


def test_every_config_option_reaches_snakemake_with_its_keys_nested(handed):
    words = handed("plan --config training.steps=20 study=x -k -C grid.seeds=[1,2] -- tables")
    taken = get_argument_parser().parse_args(words[: words.index("--")])
    assert (taken.targets, words[-1], taken.logger) == (["plan"], "tables", ["reversal-invariance"])
    nested = {"training": {"steps": "20"}, "study": "x", "grid": {"seeds": ["1", "2"]}}
    assert parse_config(taken.config) == nested
    with pytest.raises(SystemExit, match=r"Error: --config cannot set `corpora\.name`"):
        handed("-Ccorpora.name=a")


def test_a_wrong_config_is_refused_before_snakemake_starts(handed):
    Path("a.yaml").write_text("grid: {sizes: [mine]}")
    with pytest.raises(SystemExit, match=r"Error in the config: `grid\.sizes` names mine"):
        handed("-c 1 --configfile a.yaml")
    # Another option may mend it.
    assert handed("--configfile a.yaml --config sizes={mine:{}}")[-2] == "--config"


@pytest.mark.parametrize("text", ["version: 1", "statistics: {rules: 1}"])
def test_an_earlier_config_is_told_to_upgrade(handed, text):
    Path("a.yaml").write_text(text)
    with pytest.raises(SystemExit, match=r"^Error: .* upgrade --configfile a\.yaml$"):
        handed("-c 1 --configfile a.yaml")
    assert list(Path().iterdir()) == [Path("a.yaml")]


def test_upgrade_is_a_command_and_the_help_lists_it(handed, monkeypatch, capsys):
    monkeypatch.setattr(upgrade, "main", (calls := []).append)
    assert handed("upgrade --configfile a.yaml") is None and calls == [["--configfile", "a.yaml"]]
    handed("--help")
    assert "reversal-invariance upgrade --configfile" in capsys.readouterr().out
