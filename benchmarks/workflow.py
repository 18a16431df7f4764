"""What the workflow costs around training: start-up, windows and the DAG."""

import argparse
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from reversal_invariance.corpus.reversal import reverse
from reversal_invariance.corpus.settings import SPLITS
from reversal_invariance.corpus.store import read_texts
from reversal_invariance.tokenization.pair import Pair

_ROOT = Path(__file__).parent.parent


def _cpu_seconds(*command: object) -> float:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    subprocess.run(
        [sys.executable, *map(str, command)], check=True, capture_output=True, env=environment
    )
    return used() - before


def start_up() -> None:
    """CPU seconds that the default study's jobs spend before they start to work."""
    command = [sys.executable, "-m", "snakemake", "--dry-run", "--forceall", "--printshellcmds"]
    plan = subprocess.run(command, check=True, capture_output=True, text=True)
    scripts = re.findall(r"stage (\w+) results/", plan.stdout + plan.stderr)
    total = 0.0
    for name in sorted(set(scripts)):
        each = _cpu_seconds(_ROOT / f"workflow/scripts/{name}.py", "--help")
        total += each * scripts.count(name)
        print(f"  {name:<20}{scripts.count(name):>4} jobs × {each:.1f} s")
    print(f"{total:.0f} s of start-up")


def dag() -> None:
    """Six cells and 167 seeds are 2,004 runs."""
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as config:
        print(
            f"{{study: dag, sweeps: [], grid: {{seeds: {list(range(167))}}}}}",
            file=config,
            flush=True,
        )
        started = time.perf_counter()
        _cpu_seconds(
            "-m", "snakemake", "--dry-run", "--quiet", "rules", "--configfile", config.name
        )
    print(f"{time.perf_counter() - started:.1f} s to build the DAG")


def windows() -> None:
    """Needs the exact pair and its alignment from benchmarks/large.yaml."""
    corpus, folder = (
        Path("results/large/corpora/debian"),
        Path("results/large/tokenizers/debian/exact"),
    )
    documents, files = (
        corpus / "forward/documents.parquet",
        [folder / "forward.json", folder / "reversed.json"],
    )
    pair, bare = Pair.load(files, "codepoint"), 0.0
    for texts in read_texts(documents, SPLITS):
        backward = [reverse(text) for text in texts]
        started = time.perf_counter()
        pair.forward.encode_batch_fast(texts)
        pair.reversed.encode_batch_fast(backward)
        bare += time.perf_counter() - started
    with tempfile.TemporaryDirectory() as scratch:
        started = time.perf_counter()
        _cpu_seconds(
            *(
                _ROOT / "workflow/scripts/windows.py",
                "--documents",
                documents,
                "--unit",
                "codepoint",
            ),
            *("--corpus", corpus / "manifest.json", "--tokenizers", *files, "--context", 64),
            *(
                "--alignment",
                folder / "alignment.json",
                "--manifest",
                Path(scratch, "manifest.json"),
            ),
        )
        ours = time.perf_counter() - started
    print(f"{ours:.0f} s for windows, against {bare:.0f} s for the bare calls: {ours / bare:.2f}")


if __name__ == "__main__":
    measures = {"start-up": start_up, "dag": dag, "windows": windows}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    measures[parser.parse_args().measure]()
