"""What the workflow costs around training: start-up, the DAG, and text to windows."""

import argparse
import json
import os
import re
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

import yaml
from processes import ROOT, measure, measure_job, snakemake

from reversal_invariance.corpus.documents import read_texts
from reversal_invariance.corpus.requests import DOCUMENTS
from reversal_invariance.corpus.reversal import reverse
from reversal_invariance.corpus.settings import SPLITS
from reversal_invariance.store.request import MANIFEST, Item
from reversal_invariance.study.design import Study
from reversal_invariance.tokenization.alignment import load_aligned
from reversal_invariance.windows.requests import WindowsRequest

_ROUNDS = 3


def start_up() -> None:
    """Runs the default study afresh, with Python timing every import of every process."""
    with tempfile.TemporaryDirectory() as folder:
        command = snakemake(folder, cores="all")
        planning = measure(*command, "--dry-run").cpu_seconds
        study = measure(*command, environment={"PYTHONPROFILEIMPORTTIME": "1"})
        logs = [file.read_text() for file in Path(folder).glob("results/*/logs/**/*.log")]
    if not (jobs := sum("import time:" in log for log in logs)):
        sys.exit("No job's log has the times of its imports.")
    # Snakemake's output has its own imports, and a copy of each job's log.
    imports = sum(map(int, re.findall(r"import time: +(\d+)", study.errors))) / 1e6
    interpreters = jobs * measure(sys.executable, "-c", "").cpu_seconds
    print(f"{jobs} jobs in {study.seconds:.0f} s, and {study.cpu_seconds:.0f} s of CPU time, with")
    print(f"{imports:.0f} s importing, {planning:.0f} s planning, {interpreters:.0f} s launching:")
    print(f"{(imports + planning + interpreters) / study.cpu_seconds:.1%}")


def dag() -> None:
    """Dry runs in an empty folder. Six cells and 167 seeds are 2,004 runs, besides the controls."""
    grid = {"pairings": ["exact"], "sizes": ["tiny", "small"]}
    grid["positions"] = ["rotary", "learned", "alibi"]
    for seeds in (167, 833, 1663):
        settings = {"sweeps": [], "grid": grid | {"seeds": list(range(seeds))}}
        with tempfile.TemporaryDirectory() as folder:
            (config := Path(folder, "dag.json")).write_text(json.dumps(settings))
            command = (*snakemake(folder, config), "--dry-run", "--quiet", "rules")
            times = [measure(*command).seconds for _ in range(_ROUNDS)]
        print(f"{12 * seeds:,} runs: {statistics.median(times):.1f} s", flush=True)


def again() -> None:
    """The default study, once it is finished."""
    measure(*(command := snakemake(".", cores="all")))
    times = [measure(*command).seconds for _ in range(_ROUNDS)]
    print(f"{statistics.median(times):.1f} s")


def windows() -> None:
    """The workflow's job on one core and on two, and `encode_batch_fast` alone on two."""
    config, target = ROOT / "benchmarks/large.yaml", "tokenizers/debian/exact/alignment.json"
    measure(*snakemake(".", config, "all"), f"results/large/{target}")
    study = Study(yaml.safe_load(config.read_bytes()))
    tokenizers = study.base.tokenizers("debian")
    request, seconds, manifests = WindowsRequest(tokenizers, 512), {}, set()
    cores = sorted(os.sched_getaffinity(0))
    for threads in (1, 2):
        os.sched_setaffinity(0, cores[:threads])
        # A job would skip windows that are stored. It cuts the same ones again.
        shutil.rmtree(study.store.folder(request), ignore_errors=True)
        usage = measure_job(study, Item(request), threads)
        seconds[threads] = usage.seconds
        manifests.add(study.store.file(request, MANIFEST).read_bytes())
        print(f"{threads} core(s): {usage.seconds:.0f} s, {usage.gigabytes:.2f} GB", flush=True)
    output = "the same" if len(manifests) == 1 else "ANOTHER"
    print(f"{seconds[1] / seconds[2]:.2f} times as fast on two, with {output} output")
    pair, bare = load_aligned(tokenizers.files_in(study.store), "codepoint")[0], 0.0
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
