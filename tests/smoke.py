"""Runs the smoke study, and reads its tables."""

import atexit
import json
import os
import shutil
import subprocess
import sys
from contextlib import chdir
from functools import cache, partial
from pathlib import Path
from tempfile import NamedTemporaryFile

import yaml

from reversal_invariance.cli.launching import PLAIN_OUTPUT
from reversal_invariance.store.runs import find_run
from reversal_invariance.study import warm
from reversal_invariance.study.design import Study
from reversal_invariance.verdicts.register import STUDY_TABLES
from samples import ROOT

SMOKE = ROOT / "config/smoke.yaml"
SNAKEMAKE = [sys.executable, "-m", "snakemake"]
SECONDS = 1200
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
        done = _forked(arguments[3:], folder, warmed() | environment)
    else:
        options = {"cwd": folder, "capture_output": True, "text": True, "timeout": SECONDS}
        done = subprocess.run(arguments, env=(base or warmed()) | environment, **options)
    assert (done.returncode == 0) == succeeds, done.stdout[-2000:] + done.stderr[-6000:]
    return done.stdout + done.stderr


def study():
    return Study(yaml.safe_load(SMOKE.read_text()))


def spare_jobs(local, folder):
    """The slowest one, and most of those whose rule has another job in the study.

    The tests of the wheel and of conda start from nothing, and so run them all.
    """
    design = study()
    store, files = design.store, []
    spared = {Path(store.root, name) for name in ("corpora", "random-checks")}
    for scores, labels, seed in (entry for entry in design.pairs() if entry.seed):
        with chdir(local):
            spared.add(find_run(store, scores.run, seed).folder)
        windows = scores.run.windows
        files += [store.receipt(scores.run, seed), *map(store.file, [windows, windows.tokenizers])]
        if labels["tokenizer"] == "forward":
            files += [store.rows(scores, seed), *store.passages_of(scores)]
    for part in spared | {Path(file).parent for file in files}:
        shutil.copytree(local / part, folder / part)


def tables(folder):
    return {
        name: (folder / f"results/smoke/tables/{name}.csv").read_text() for name in STUDY_TABLES
    }


run_cold = partial(run, base=COLD)
