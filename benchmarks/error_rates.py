"""How often each effect is falsely declared, in simulated crossed studies with no true effect.

    python benchmarks/error_rates.py

The standard errors are the workflow's own. `by seeds alone` is a t test over seeds at 5% each time.
"""

import argparse

import numpy as np
from scipy import stats

from reversal_invariance.cli.question import alpha_of
from reversal_invariance.measurement.effects import WEIGHTS, effect_in
from reversal_invariance.measurement.intervals import Estimate
from reversal_invariance.measurement.pooling import Floats
from reversal_invariance.windows.files import BLOCKS

# The seeds at each look, and its level.
DESIGNS = {
    "3 seeds": {3: 0.05},
    "6 seeds": {6: 0.05},
    "100 seeds": {100: 0.05},
    "five asks": {seeds: alpha_of(n) for n, seeds in enumerate((4, 7, 10, 14, 18), start=1)},
}


def simulated(generator: np.random.Generator, seeds: int) -> Floats:
    """Log losses, shaped seed × pair × direction × block. The SDs are about those of real cells."""
    return np.asarray(
        generator.normal(0, 0.15, (seeds, 2, 2, 1))  # a run's training
        + generator.normal(0, 0.2, (seeds, 2, 1, 1))  # its tokenizer's sample
        + generator.normal(0, 3, (1, 1, 1, BLOCKS))  # how hard a block is
        + generator.normal(0, 0.4, (1, 2, 1, BLOCKS))  # how it suits a tokenizer's direction
        + generator.normal(0, 0.15, (1, 2, 2, BLOCKS))  # and each of the four readings
        + generator.normal(0, 0.2, (seeds, 2, 2, BLOCKS))
    )


def error_rates(looks: dict[int, float], effect: str, studies: int) -> tuple[float, float]:
    """The share of studies that show the effect at any look: by our test, and by seeds alone."""
    generator, ours, naive = np.random.default_rng(0), *np.zeros((2, studies), dtype=bool)
    tables = np.array([effect_in(simulated(generator, max(looks)), effect) for _ in range(studies)])
    for seeds, alpha in looks.items():
        value, se, df = np.array([Estimate.of_seeds_and_blocks(t[:seeds]) for t in tables]).T
        ours |= 2 * stats.t.sf(abs(value) / se, df) <= alpha
        naive |= stats.ttest_1samp(tables[:, :seeds].mean(axis=2), 0, axis=1).pvalue <= 0.05
    return float(ours.mean()), float(naive.mean())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--studies", type=int, default=20_000)
    count = parser.parse_args().studies
    print(f"Percent of {count:,} studies, and in brackets by seeds alone.")
    print(f"{'':<16}", *(f"{name:>12}" for name in DESIGNS))
    for name in WEIGHTS:
        rates = (error_rates(looks, name, count) for looks in DESIGNS.values())
        print(f"{name:<16}", *(f"{100 * a:5.1f} ({100 * b:4.1f})" for a, b in rates), flush=True)
