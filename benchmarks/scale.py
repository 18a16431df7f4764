"""Time and memory of each data job, on one copy of the Debian corpus and on several."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml

_ROOT = Path(__file__).parent.parent
_TARGETS = {
    "read and split": "corpora/debian/manifest.json",
    "reverse, overlap": "corpora/debian/reversal.json",
    "train and align": "tokenizers/debian/exact/forward.json",
    "measure Eq. 3": "tokenizers/debian/exact/stability.json",
    "cut windows": "windows/debian/exact/context512/manifest.json",
}


def write_copies(corpus: Path, copies: int, path: Path) -> None:
    """Each copy's documents start with its number, or they would be dropped as duplicates."""
    path.parent.mkdir()
    with path.open("w", encoding="utf-8") as output:
        for copy in range(copies):
            with corpus.open(encoding="utf-8") as lines:
                for line in lines:
                    print(json.dumps({"text": f"{copy} {json.loads(line)['text']}"}), file=output)


def measure(target: str, folder: str, config: str = "benchmarks/large.yaml") -> tuple[float, float]:
    """Seconds, and gigabytes of the largest process. Each target needs one more data job."""
    command = [sys.executable, "-m", "snakemake", f"results/large/{target}", "--cores", "2"]
    command += ["--directory", folder, "--configfile", config, "--quiet", "all"]
    started = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command, cwd=_ROOT).pid, 0)
    if status:
        sys.exit(f"{target} failed")
    return time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copies", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--jobs", type=int, default=len(_TARGETS), help="only the first so many")
    options = parser.parse_args()
    name = yaml.safe_load((_ROOT / "benchmarks/large.yaml").read_bytes())["corpora"][0]["path"]
    for copies in options.copies:
        with tempfile.TemporaryDirectory() as folder:
            write_copies(Path(name), copies, Path(folder, name))
            total = 0.0
            for job, target in list(_TARGETS.items())[: options.jobs]:
                seconds, gigabytes = measure(target, folder)
                total += seconds
                print(f"  {job:<18}{seconds:>6.0f} s{gigabytes:>6.2f} GB", flush=True)
            manifest = Path(folder, "results/large", _TARGETS["read and split"])
            print(f"{total:.0f} s for {json.loads(manifest.read_bytes())['bytes'] / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
