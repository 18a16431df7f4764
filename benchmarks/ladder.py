"""What several budgets cost against the longest alone, and spans against training.

    python benchmarks/ladder.py

It times the jobs themselves, in one process, on the default corpus.
"""

import statistics
import tempfile
import time
from contextlib import chdir

from reversal_invariance.store.request import Item
from reversal_invariance.study import work
from reversal_invariance.study.design import Study

_BUDGETS, _ROUNDS = [200, 400, 800, 1600], 3


def _seconds(study: Study, item: Item) -> float:
    """To make it, once all that it reads is stored."""
    for needed in work.missing(study.store, item.reads):
        work.make(study.store, needed)
    started = time.process_time()
    work.make(study.store, item)
    return time.process_time() - started


def _timed(budgets: list[int]) -> tuple[float, float]:
    """Seconds to train a 2×64 pair at each budget, and to measure the spans of the last."""
    grid = {"sizes": ["small"], "positions": ["rotary"], "steps": budgets, "seeds": [0]}
    grid["pairings"] = ["exact"]
    alone = {"grid": grid, "sweeps": [], "controls": {"corpora": []}}
    study = Study({"sizes": {"small": {"recipe": "modern"}}} | alone)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        training = sum(_seconds(study, Item(cell.run, 0)) for cell in study.cells)
        return training, _seconds(study, Item(list(study.measurements("spans"))[-1].request))


def _summary(ratios: list[float]) -> str:
    return f"{statistics.median(ratios):.3f} ({min(ratios):.3f} to {max(ratios):.3f})"


if __name__ == "__main__":
    _timed([4])  # The first job imports and compiles what the others find ready.
    ladder, longest = _timed(_BUDGETS)[0], _timed(_BUDGETS[-1:])[0]
    print(f"All budgets take {ladder:.0f} s, or {ladder / longest:.2f} times the longest.")
    spans = [spans / training for training, spans in (_timed([300]) for _ in range(_ROUNDS))]
    print(f"Spans against training for 300 steps: {_summary(spans)}")
