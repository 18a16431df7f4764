"""Runs the smoke study, and reads its tables."""

import os
import shutil
import subprocess
import sys
from functools import cache, partial

from reversal_invariance.analysis.register import STUDY_TABLES
from reversal_invariance.console.launching import PLAIN_OUTPUT
from reversal_invariance.study import warm
from samples import ROOT

SMOKE = ROOT / "config/smoke.yaml"
# As a user's shell has it: nothing points at the checkout.
COLD = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
# Most tests read Snakemake's own account of its jobs.
COLD[PLAIN_OUTPUT] = "1"
OUR_CONSOLE = {PLAIN_OUTPUT: ""}


@cache
def warmed():
    """Workflows share the processes that their jobs fork from, and so import libraries once."""
    if sys.platform == "linux":
        warm.start()
    return COLD | {k: v for k, v in os.environ.items() if k.startswith("REVERSAL_INVARIANCE")}


def command(folder, *arguments, config=SMOKE):
    where = ["--snakefile", ROOT / "Snakefile", "--directory", folder, "--configfile", config]
    return [sys.executable, "-m", "snakemake", *arguments, "--cores", "2", *where]


def run(arguments, folder=None, succeeds=True, base=None, **environment):
    """A hung Snakemake ignores SIGTERM, and `timeout` here sends SIGKILL."""
    options = {"capture_output": True, "text": True, "timeout": 1200}
    done = subprocess.run(arguments, cwd=folder, env=(base or warmed()) | environment, **options)
    assert (done.returncode == 0) == succeeds, done.stdout[-2000:] + done.stderr[-6000:]
    return done.stdout + done.stderr


def spare_the_slowest_job(local, folder):
    """The tests of the wheel and of conda start from nothing, and so run it."""
    for part in ("results/smoke/store/corpora", "results/smoke/store/random-checks"):
        shutil.copytree(local / part, folder / part)


def tables(folder):
    return {
        name: (folder / f"results/smoke/tables/{name}.csv").read_text() for name in STUDY_TABLES
    }


run_cold = partial(run, base=COLD)
