"""What the command line shows: progress, failures and Ctrl-C, with or without a solver."""

import os
import signal
import subprocess
import sys
import time
import traceback

import pytest
import yaml

import jobs
import smoke
from reversal_invariance.cli import display, main
from reversal_invariance.cli.launching import PLAIN_OUTPUT
from reversal_invariance.cli.logs import Log, cause_in
from reversal_invariance.training import progress
from samples import ROOT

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
    output = smoke.run(arguments, **smoke.OUR_CONSOLE)
    assert "no: 60 documents" in smoke.run([*arguments, "--no-hooks"], **smoke.OUR_CONSOLE)
    assert "no: 60 documents" in output and "Not read as data: '<b> {x}/README.md'" in output


@pytest.mark.skipif(sys.platform != "linux", reason="other systems start every job cold")
def test_ctrl_c_ends_with_how_to_resume_and_no_traceback(tmp_path):
    arguments = command(tmp_path, "train", training={"steps": 100_000, "max_epochs": 1000})
    with subprocess.Popen(
        arguments,
        env=smoke.COLD | smoke.OUR_CONSOLE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as workflow:
        while not list(tmp_path.glob("results/tiny/store/checkpoints/*/forward.safetensors")):
            assert workflow.poll() is None, workflow.stderr.read()
            time.sleep(0.1)
        os.killpg(workflow.pid, signal.SIGINT)
        output = workflow.communicate(timeout=120)[1]
    assert workflow.returncode != 0 and "Traceback" not in output and "Error" not in output
    assert output.splitlines()[-1].endswith("run the same command again to resume.")


def test_a_failure_shows_its_cause_and_where_the_logs_are(tmp_path):
    arguments = command(tmp_path, "train", tokenizer={"vocab_size": 400_000})
    output = smoke.run(arguments, succeeds=False, **smoke.OUR_CONSOLE)
    errors = {line.partition(" 400000")[0] for line in output.splitlines() if "Error" in line}
    assert errors == {"Error: The corpus is too small for `tokenizer.vocab_size`"}
    assert len(output.splitlines()) < 12 and "logs/train_tokenizers" in output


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
    log = Log(tmp_path / "log")
    assert (log.new_cautions(), log.share_done) == ([], 0)
    log.path.write_text(f"Caution: one\n{capsys.readouterr().err}Caution: t")
    assert (log.new_cautions(), log.share_done) == (["Caution: one"], 0.75)
    log.path.write_text(f"{log.whole()}wo\n")
    assert (log.new_cautions(), log.share_done) == (["Caution: two"], 0.75)


def test_time_left_follows_the_share_of_the_work_and_not_of_the_jobs(capsys, monkeypatch):
    assert display.status(0.25, 9, 10, 60) == "25% done, 9 of 10 jobs in 01:00, about 03:00 left"
    assert "left" not in display.status(0.001, 1, 10, 60)
    monkeypatch.setattr(display, "_SECONDS_BETWEEN_LINES", 0)
    shown = display.Display({"a": 1, "b": 6, "c": 3}, lambda job: 0.5)
    shown.running.update("ab")
    shown.finish("a")
    shown.close()
    shown._show()
    assert capsys.readouterr().err.splitlines()[-1].startswith("40% done, 1 of 3 jobs")


def test_a_wrong_config_is_refused_before_snakemake_starts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(main, "become_snakemake", lambda *given: sys.exit(f"started {given}"))
    monkeypatch.setenv(PLAIN_OUTPUT, "")
    (tmp_path / "a.yaml").write_text("grid: {sizes: [mine]}")
    monkeypatch.setattr(sys, "argv", ["", "-c", "1", "--configfile", "a.yaml"])
    with pytest.raises(SystemExit, match=r"Error in the config: `grid\.sizes` names mine"):
        main.main()
    sys.argv += ["--snakemake-output", "-np", "--config", "sizes={mine: {}}"]
    with pytest.raises(SystemExit, match=r"started .*'a\.yaml', '-np', '--config'"):
        main.main()
    assert os.environ[PLAIN_OUTPUT]
