"""What a ladder of budgets costs against its longest rung alone, and spans against training.

    snakemake results/default/windows/sotu/exact/context64/manifest.json --cores 2
    python benchmarks/ladder.py

It times the jobs themselves, in one process, on copies of that study's data.
"""

import runpy
import shutil
import statistics
import tempfile
import time
from contextlib import chdir
from pathlib import Path

from reversal_invariance.study.design import Study

_BUDGETS, _ROUNDS = [200, 400, 800, 1600], 3
_STORE = Path("results/default/store").resolve()
_JOBS = {
    name: runpy.run_path(f"workflow/scripts/{name}.py")["main"]
    for name in ("train", "score", "measure")
}


def _seconds(job: str, *arguments: object) -> float:
    started = time.process_time()
    _JOBS[job](*arguments)
    return time.process_time() - started


def _timed(budgets: list[int]) -> tuple[float, float]:
    """Seconds to train a 2×64 pair at each budget, and to measure the spans of the last."""
    grid = {"sizes": ["small"], "positions": ["rotary"], "steps": budgets, "seeds": [0]}
    grid["pairings"] = ["exact"]
    alone = {"grid": grid, "sweeps": [], "controls": {"corpora": []}}
    study = Study({"version": 2, "sizes": {"small": {"recipe": "modern"}}} | alone)
    root = study.paths.root
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for part in ("corpora", "tokenizers", "windows"):
            shutil.copytree(_STORE / part, Path(study.store.root, part))
        training = sum(_seconds("train", root, cell.run, 0, 1, "") for cell in study.cells)
        _seconds("score", root, study.cells[-1].scores, 0, 1)
        return training, _seconds("measure", root, list(study.measurements("spans"))[-1].request)


def _summary(ratios: list[float]) -> str:
    return f"{statistics.median(ratios):.3f} ({min(ratios):.3f} to {max(ratios):.3f})"


if __name__ == "__main__":
    _timed([4])  # The first job imports and compiles what the others find ready.
    ladder, longest = _timed(_BUDGETS)[0], _timed(_BUDGETS[-1:])[0]
    print(f"The ladder takes {ladder:.0f} s, or {ladder / longest:.2f} times its longest rung.")
    spans = [spans / training for training, spans in (_timed([300]) for _ in range(_ROUNDS))]
    print(f"Spans against training for 300 steps: {_summary(spans)}")
