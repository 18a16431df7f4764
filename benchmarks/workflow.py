"""What the workflow costs around training: start-up, the DAG, and text to windows."""

import argparse
import json
import os
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import yaml

from reversal_invariance.corpus.documents import read_texts
from reversal_invariance.corpus.requests import DOCUMENTS
from reversal_invariance.corpus.reversal import reverse
from reversal_invariance.corpus.settings import SPLITS
from reversal_invariance.store.request import MANIFEST
from reversal_invariance.study.design import Study
from reversal_invariance.tokenization.alignment import load_aligned
from reversal_invariance.windows.requests import WindowsRequest

_SNAKEMAKE = (sys.executable, "-m", "snakemake")
_ROUNDS = 3


class _Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    output: str


def _measure(*command: object, **environment: str) -> _Usage:
    def cpu_seconds() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    started, used = time.perf_counter(), cpu_seconds()
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, env=os.environ | environment
    )
    if done.returncode:
        sys.exit(done.stderr[-4000:])
    return _Usage(time.perf_counter() - started, cpu_seconds() - used, done.stderr)


def start_up() -> None:
    """Runs the default study afresh, with Python timing every import of every process."""
    with tempfile.TemporaryDirectory() as folder:
        command = (*_SNAKEMAKE, "--cores", "all", "--directory", folder)
        planning = _measure(*command, "--dry-run").cpu_seconds
        study = _measure(*command, PYTHONPROFILEIMPORTTIME="1")
        # What a job prints goes to its log alone.
        logs = [file.read_text() for file in Path(folder).glob("results/*/logs/**/*.log")]
    if not (jobs := sum("import time:" in log for log in logs)):
        sys.exit("No job's log has the times of its imports.")
    output = "".join([study.output, *logs])
    imports = sum(map(int, re.findall(r"import time: +(\d+)", output))) / 1e6
    interpreters = jobs * _measure(sys.executable, "-c", "").cpu_seconds
    print(f"{jobs} jobs in {study.seconds:.0f} s, and {study.cpu_seconds:.0f} s of CPU time, with")
    print(f"{imports:.0f} s importing, {planning:.0f} s planning, {interpreters:.0f} s launching:")
    print(f"{(imports + planning + interpreters) / study.cpu_seconds:.1%}")


def dag() -> None:
    """Dry runs in an empty folder. Six cells and 167 seeds are 2,004 runs, besides the controls."""
    grid = {"pairings": ["exact"], "sizes": ["tiny", "small"]}
    grid["positions"] = ["rotary", "learned", "alibi"]
    for seeds in (167, 833, 1663):
        settings = {"version": 2, "sweeps": [], "grid": grid | {"seeds": list(range(seeds))}}
        with tempfile.TemporaryDirectory() as folder:
            (config := Path(folder, "dag.json")).write_text(json.dumps(settings))
            command = (*_SNAKEMAKE, "--dry-run", "--quiet", "rules", "--directory", folder)
            times = [_measure(*command, "--configfile", config).seconds for _ in range(_ROUNDS)]
        print(f"{12 * seeds:,} runs: {statistics.median(times):.1f} s", flush=True)


def again() -> None:
    """The default study, once it is finished."""
    _measure(*_SNAKEMAKE, "--cores", "all")
    times = [_measure(*_SNAKEMAKE, "--cores", "all").seconds for _ in range(_ROUNDS)]
    print(f"{statistics.median(times):.1f} s")


def windows() -> None:
    """The workflow's job on one core and on two, and `encode_batch_fast` alone on two."""
    config, target = Path("benchmarks/large.yaml"), "tokenizers/debian/exact/alignment.json"
    _measure(*_SNAKEMAKE, f"results/large/{target}", "--cores", "all", "--configfile", config)
    study = Study(yaml.safe_load(config.read_bytes()))
    tokenizers = study.base.tokenizers("debian")
    request, seconds, manifests = WindowsRequest(tokenizers, 512), {}, set()
    cores = sorted(os.sched_getaffinity(0))
    for threads in (1, 2):
        os.sched_setaffinity(0, cores[:threads])
        job = json.dumps(
            {"study": study.paths.root, "request": asdict(request), "threads": threads}
        )
        started = time.perf_counter()
        process = subprocess.Popen([sys.executable, "workflow/scripts/windows.py", job])
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit("The job failed.")
        seconds[threads], gigabytes = time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e9
        manifests.add(study.store.file(request, MANIFEST).read_bytes())
        print(f"{threads} core(s): {seconds[threads]:.0f} s, {gigabytes:.2f} GB", flush=True)
    output = "the same" if len(manifests) == 1 else "ANOTHER"
    print(f"{seconds[1] / seconds[2]:.2f} times as fast on two, with {output} output")
    pair, bare = load_aligned(study.store.files(tokenizers), "codepoint")[0], 0.0
    for texts in read_texts(study.store.file(tokenizers.corpus, DOCUMENTS), SPLITS):
        backward = [reverse(text) for text in texts]
        started = time.perf_counter()
        pair.forward.encode_batch_fast(texts)
        pair.reversed.encode_batch_fast(backward)
        bare += time.perf_counter() - started
    print(f"{seconds[2] / bare:.2f} times as long as the bare calls, which take {bare:.0f} s")


if __name__ == "__main__":
    measures = {"start-up": start_up, "dag": dag, "again": again, "windows": windows}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    measures[parser.parse_args().measure]()
