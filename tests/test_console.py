"""The command line on a machine without the scheduler's solver, and under Ctrl-C."""

import os
import signal
import subprocess
import sys

import pytest
import yaml

import jobs
import smoke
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
    output = smoke.run(arguments)
    assert "no: 60 documents" in output and "Not read as data: '<b> {x}/README.md'" in output


@pytest.mark.skipif(sys.platform != "linux", reason="other systems start every job cold")
def test_ctrl_c_ends_with_how_to_resume_and_no_traceback(tmp_path):
    arguments = command(tmp_path, "train", training={"steps": 100_000, "max_epochs": 1000})
    with subprocess.Popen(
        arguments,
        env=smoke.COLD,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as workflow:
        next(line for line in workflow.stderr if "seed 0" in line and "forward" in line)
        os.killpg(workflow.pid, signal.SIGINT)
        output = workflow.communicate(timeout=120)[1]
    assert workflow.returncode != 0 and "Traceback" not in output
    assert output.splitlines()[-1].endswith("run the same command again to resume.")
    assert list(tmp_path.glob("results/tiny/store/checkpoints/*/forward.safetensors"))
