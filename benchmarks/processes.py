"""Runs Snakemake, or one job of the workflow, as a process, and says what that took."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from reversal_invariance.store.environment import ALLOCATOR
from reversal_invariance.store.request import Item
from reversal_invariance.study.design import Study
from reversal_invariance.study.job import Job, Step

ROOT = Path(__file__).resolve().parent.parent


class Usage(NamedTuple):
    """Of a process together with its children."""

    seconds: float
    cpu_seconds: float  # user and system
    gigabytes: float  # of the largest one
    printed: str
    errors: str


def measure(
    *command: object, folder: str | Path | None = None, environment: Mapping[str, str] = {}
) -> Usage:
    """A failure ends the benchmark."""
    variables = {**os.environ, **environment}
    with tempfile.TemporaryFile("w+") as printed, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), cwd=folder, env=variables, stdout=printed, stderr=errors
        )
        _, status, used = os.wait4(process.pid, 0)
        seconds, cpu_seconds = time.perf_counter() - started, used.ru_utime + used.ru_stime
        printed.seek(0)
        errors.seek(0)
        gigabytes = used.ru_maxrss * 1024 / 1e9
        usage = Usage(seconds, cpu_seconds, gigabytes, printed.read(), errors.read())
    if status:
        sys.exit(usage.printed[-2000:] + usage.errors[-4000:])
    return usage


def snakemake(
    folder: str | Path, config: str | Path | None = None, cores: int | str = 2
) -> list[object]:
    """The command, to which targets and further options can be added."""
    command = [sys.executable, "-m", "snakemake", *(["--configfile", config] if config else [])]
    return [*command, "--snakefile", ROOT / "Snakefile", "--directory", folder, "--cores", cores]


def measure_job(study: Study, item: Item, threads: int = 1) -> Usage:
    """A job that makes this one value, without Snakemake. All that it reads must be stored."""
    variables = ("OMP_NUM_THREADS", "RAYON_NUM_THREADS")
    environment = dict.fromkeys(variables, str(threads))
    environment |= ALLOCATOR if item.request.RULE == "train_pair" else {}
    with tempfile.TemporaryDirectory() as scratch:
        file, output = Path(scratch, "job.json"), Path(scratch, "output.json")
        file.write_text(Job(study.paths.root, [], [item.name], [Step(item, 1)]).text())
        command = [sys.executable, "-m", "reversal_invariance.study.job", file, output]
        return measure(*command, environment=environment)
