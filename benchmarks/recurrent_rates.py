"""Finds the best learning rate of each recurrent shape, and fits the rule in training/recipes.py.

Only the final validation loss counts. The shapes take turns at the two directions, and the rates
that are tried do not depend on the rule in force.

    snakemake results/default/windows/sotu/exact/context64/manifest.json --cores 2
    python benchmarks/recurrent_rates.py results/default/windows/sotu/exact/context64/manifest.json
"""

import argparse
import contextlib
import io
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from reversal_invariance.corpus.settings import DIRECTIONS
from reversal_invariance.models.building import build_network
from reversal_invariance.models.settings import Architecture
from reversal_invariance.training.progress import Progress
from reversal_invariance.training.recipes import recurrent_rate
from reversal_invariance.training.run import Conditions, train_run
from reversal_invariance.training.settings import CurveSettings, Training
from reversal_invariance.windows.files import read_windows

FAMILIES = ("lstm", "gru")
FIRST_RATE = 0.02
# In bits per byte, for a run that overflowed: worse than a uniform guess.
_LOST = 8


class Point(NamedTuple):
    family: str
    layers: int
    width: int
    steps: int

    def shape(self, context: int) -> Architecture:
        return Architecture(self.layers, self.width, 0, "", context, family=self.family)


# Layers, width and steps. The rule is fitted to the first, and only tried on the others.
FITTED = [(1, 32, 400), (1, 96, 400), (1, 192, 400), (2, 64, 400), (3, 96, 400)]
HELD_BACK = [(1, 64, 1600), (2, 128, 200)]


def loss_at(manifest: Path, point: Point, rate: float) -> float:
    windows = read_windows(manifest)
    shape = point.shape(windows.splits["train"].shape[2])
    scale = rate / recurrent_rate(shape)
    training = Training(point.steps, learning_rate_scale=scale, schedule="nested")
    direction = DIRECTIONS[(FITTED + HELD_BACK).index(point[1:]) % 2]
    conditions = Conditions(windows, training, CurveSettings(1, 512), seed=0)
    torch.manual_seed(0)
    model = build_network(shape, windows.vocab_size)
    with contextlib.redirect_stderr(io.StringIO()):
        run = train_run(model, direction, conditions, Progress("", [direction], point.steps))
    return float(run.history["curve"][-1]["bits_per_byte"] or _LOST)


def search(manifest: Path, point: Point) -> np.poly1d:
    """The loss by log₂ of the rate, which is doubled or halved until the best is bracketed."""
    torch.set_num_threads(1)
    losses: dict[int, float] = {}
    best = 0
    while missing := [k for k in (best - 1, best, best + 1) if k not in losses]:
        losses |= {k: loss_at(manifest, point, FIRST_RATE * 2**k) for k in missing}
        best = min(losses, key=losses.__getitem__)
    tried = ", ".join(f"{FIRST_RATE * 2**k:g}: {losses[k]:.4f}" for k in sorted(losses))
    print(*point, tried, flush=True)
    near = np.arange(best - 1, best + 2)
    return np.poly1d(np.polyfit(np.log2(FIRST_RATE) + near, [losses[k] for k in near], 2))


def report(family: str, parabolas: dict[Point, np.poly1d]) -> None:
    best = {point: float(curve.deriv().roots[0]) for point, curve in parabolas.items()}
    fitted = [Point(family, *entry) for entry in FITTED]
    terms = [[1, np.log2(point.width / 64), np.log2(point.layers)] for point in fitted]
    rate, by_width, by_layers = np.linalg.lstsq(terms, [best[point] for point in fitted])[0]
    print(f"\n{family}: {2**rate:.3f} × (width / 64)^{by_width:.2f} × layers^{by_layers:.2f}")
    print("layers width steps  best rate  rule in force  its extra loss, %")
    for point in (point for point in parabolas if point.family == family):
        rule, curve = recurrent_rate(point.shape(context=0)), parabolas[point]
        extra = 100 * (curve(np.log2(rule)) / curve(best[point]) - 1)
        numbers = f"{2 ** best[point]:10.4f} {rule:14.4f} {extra:18.2f}"
        print(f"{point.layers:6} {point.width:5} {point.steps:5} {numbers}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--cores", type=int, default=2)
    arguments = parser.parse_args()
    points = [Point(family, *entry) for entry in FITTED + HELD_BACK for family in FAMILIES]
    with ProcessPoolExecutor(arguments.cores) as pool:
        found = pool.map(partial(search, arguments.manifest), points)
        parabolas = dict(zip(points, found, strict=True))
    for family in FAMILIES:
        report(family, parabolas)


if __name__ == "__main__":
    main()
