"""Packs what gpu.py needs besides torch and the checkout: a few packages, and some real text."""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

from gpu import KIT, ROOT

from reversal_invariance.windows.files import read_windows, spread, write_windows

# All that training and its tests import. torch brings filelock, fsspec and typing_extensions.
_PACKAGES = (
    *("lightning", "lightning-utilities", "torchmetrics", "numpy", "packaging", "pyyaml"),
    *("safetensors", "tqdm", "pytest", "iniconfig", "pluggy", "pygments"),
)
_WINDOWS = {"train": 12_800, "validation": 128, "test": 1024}
_GLIBCS = (17, 24, 27, 28)


def _download(kit: Path, python: str, machine: str) -> None:
    platforms = [f"manylinux2014_{machine}", *(f"manylinux_2_{n}_{machine}" for n in _GLIBCS)]
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", *_PACKAGES]
    command += ["--constraint", ROOT / "requirements.txt", "--dest", kit / "wheels"]
    command += ["--only-binary", ":all:", "--python-version", python]
    shutil.rmtree(kit / "wheels", ignore_errors=True)
    subprocess.run([*command, *(f"--platform={name}" for name in platforms)], check=True)


def _sample(source: Path, kit: Path) -> None:
    windows = read_windows(source)
    splits = {
        name: rows[spread(len(rows), _WINDOWS[name])] for name, rows in windows.splits.items()
    }
    without_boundary = windows.permutation[:-1], windows.widths[:, :-1]
    context = windows.splits["train"].shape[2]
    write_windows(kit / "windows/manifest.json", splits, context, *without_boundary)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("windows", type=Path, help="a manifest.json under a study's windows/")
    parser.add_argument("--kit", type=Path, default=KIT)
    here = "{}.{}".format(*sys.version_info)
    parser.add_argument("--python", default=here, help="the version on the GPU's machine")
    parser.add_argument("--machine", default="x86_64", help="what `uname -m` prints there")
    options = parser.parse_args()
    _sample(options.windows, options.kit)
    _download(options.kit, options.python, options.machine)
    size = sum(file.stat().st_size for file in options.kit.rglob("*")) / 1e6
    print(f"Carry the checkout with {options.kit} ({size:.0f} MB), and run benchmarks/gpu.py.")


if __name__ == "__main__":
    main()
