"""Runs the smoke study, and reads its tables."""

import atexit
import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from functools import cache, partial
from pathlib import Path
from tempfile import NamedTemporaryFile

import yaml

from jobs import TINY, changed
from reversal_invariance.study.design import Study
from reversal_invariance.verdicts.register import STUDY_TABLES
from samples import ROOT

SMOKE = ROOT / "config/smoke.yaml"
TINY_GAPS = "results/tiny/tables/gaps.csv"
SNAKEMAKE = [sys.executable, "-m", "snakemake"]
SECONDS = 1200
# As a user's shell has it: nothing points at the checkout.
COLD = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


@cache
def _forks():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    server = subprocess.Popen([sys.executable, "-P", ROOT / "tests/forks.py"], env=COLD, **pipes)
    atexit.register(server.communicate)
    return server


def _forked(arguments, folder, environment):
    with NamedTemporaryFile("r") as output, NamedTemporaryFile("r") as errors:
        job = [arguments, Path(folder or ".").absolute(), environment, [output.name, errors.name]]
        print(json.dumps([*job, SECONDS], default=str), file=_forks().stdin, flush=True)
        status = int(_forks().stdout.readline())
        return subprocess.CompletedProcess(arguments, status, output.read(), errors.read())


def command(folder, *arguments, config=SMOKE):
    where = ["--snakefile", ROOT / "Snakefile", "--directory", folder, "--configfile", config]
    return [*SNAKEMAKE, *arguments, "--cores", "2", *where]


def run(arguments, folder=None, succeeds=True, base=None, **environment):
    """A hung Snakemake ignores SIGTERM, and `timeout` here sends SIGKILL."""
    if not base and sys.platform == "linux" and list(arguments[:3]) == SNAKEMAKE:
        done = _forked(arguments[3:], folder, COLD | environment)
    else:
        options = {"cwd": folder, "capture_output": True, "text": True, "timeout": SECONDS}
        done = subprocess.run(arguments, env=(base or COLD) | environment, **options)
    assert (done.returncode == 0) == succeeds, done.stdout[-2000:] + done.stderr[-6000:]
    return done.stdout + done.stderr


# In a process of its own, even if it is Snakemake.
run_cold = partial(run, base=COLD)


def jobs_in(output):
    """How many jobs of each rule plain Snakemake ran, or would run."""
    return Counter(re.findall(r"^(?:local)?rule (\w+):", output, re.M))


def on_tiny(folder, *arguments, succeeds=True, **changes):
    """Runs Snakemake on the study of jobs.py, with those changes to its config."""
    config = folder / "tiny.yaml"
    config.write_text(yaml.safe_dump(changed(TINY, **changes), sort_keys=False))
    return run(command(folder, *arguments, config=config), succeeds=succeeds)


def study():
    return Study(yaml.safe_load(SMOKE.read_text()))


def spare_jobs(local, folder):
    """Gives the store the slowest value, which no way of running a study treats differently."""
    for part in ("random-checks", "corpora"):
        shutil.copytree(local / "results/smoke/store" / part, folder / "results/smoke/store" / part)
    shutil.copy(local / "results/smoke/store/layout.json", folder / "results/smoke/store")


def tables(folder):
    return {
        name: (folder / f"results/smoke/tables/{name}.csv").read_text() for name in STUDY_TABLES
    }
