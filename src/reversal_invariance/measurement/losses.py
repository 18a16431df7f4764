"""What one cell's test losses say beyond the gap. Intervals cover both seeds and test text."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from reversal_invariance.corpus.settings import DIRECTIONS
from reversal_invariance.corpus.synthetic.kinds import build_process
from reversal_invariance.corpus.synthetic.process import Floats, Process, Symbols
from reversal_invariance.corpus.synthetic.truth import true_divergence
from reversal_invariance.measurement.cell import TrainedCell, TrainedPair
from reversal_invariance.measurement.effects import gap_of
from reversal_invariance.measurement.intervals import Estimate
from reversal_invariance.measurement.pooling import (
    band_starts,
    by_block_and_band,
    log_loss_by_block,
    ratio_by_block,
)
from reversal_invariance.store.files import Record
from reversal_invariance.windows.files import PADDING

# Each sum of one direction, shaped seed × block of test text × band of positions.
Sums = dict[str, Floats]


def finished_sums(pairs: Sequence[Sequence[Record]]) -> list[Sums]:
    """The forward and the reversed sums of the pairs that finished, if any did."""
    finished = [[run["sums"] for run in pair] for pair in pairs if all("sums" in r for r in pair)]
    return [
        {name: np.array([run[name] for run in runs]) for name in runs[0]}
        for runs in zip(*finished, strict=True)
    ]


def _estimate(numerator: Floats, denominator: Floats) -> Estimate:
    return Estimate.of_seeds_and_blocks(ratio_by_block(numerator, denominator)[1])


def window_gaps(nats: Floats, sizes: Floats, context: int, alpha: float) -> Iterator[Record]:
    """The gap in each band of positions, and last in the whole window.

    Both sums are shaped seed × pair × direction × block × band.
    """
    edges = [*band_starts(context), context]
    for first, last in [*itertools.pairwise(range(len(edges))), (0, len(edges) - 1)]:
        if sizes[..., first:last].any(axis=(-2, -1)).all():
            gaps = gap_of(log_loss_by_block(nats[..., first:last], sizes[..., first:last]))
            span = {"first": edges[first] + 1, "last": edges[last]}
            yield span | Estimate.of_seeds_and_blocks(gaps).columns("gap_pct", alpha)


def likelihood_ratio(forward: Sums, alpha: float) -> Record:
    """log p(x) − log p(rev x) of the forward model, for each token after the first."""
    return _estimate(forward["log_ratio"], forward["transitions"]).columns("nats", alpha)


def floors(sums: Sequence[Sums], process: Process, test: Symbols, alpha: float) -> Iterator[Record]:
    """Each direction's loss beside h, and beside a perfect model's loss on the same windows.

    A perfect model gives a window the same probability from either end. Subtracting its loss
    removes the luck of the sample, which is larger than the differences of interest.
    """
    perfect = process.surprisals(test.clip(0))
    truth = {"entropy_rate": process.entropy_rate, "divergence": process.divergence}
    for direction, run in zip(DIRECTIONS, sums, strict=True):
        row = _estimate(run["nats"], run["bytes"]).columns("nats", alpha)
        if perfect is not None:
            unavoidable = by_block_and_band(np.where(test == PADDING, 0, perfect))
            excess = _estimate(run["nats"] - unavoidable, run["bytes"])
            row["excess"] = excess.value
            if excess.se > 0:
                row |= {"excess_se": excess.se, "excess_df": excess.df}
        yield {"direction": direction} | truth | row


def _sums_of(seeds: list[list[TrainedPair]], name: str) -> Floats:
    runs = [[pair.by_corpus(pair.scores) for pair in pairs] for pairs in seeds]
    return np.array([[[run["sums"][name] for run in pair] for pair in pairs] for pairs in runs])


def measure(cell: TrainedCell) -> dict[str, list[Record]]:
    """The gap by position, the likelihood ratio and the floor."""
    process = build_process(cell.synthetic) if cell.synthetic else None
    finished, context = cell.finished, cell.context
    sums = finished_sums([first.scores for first, *_ in finished])
    ratio: Record = {
        "unit": "character" if process else "token",
        "estimator": "likelihood-ratio",
        "order": context,
        "truth": true_divergence(process, "likelihood-ratio", context),
    }
    # A cell in which every pair was lost keeps a row in each table.
    tables = {"divergence": [ratio], "window_gaps": [{"first": 1, "last": context}]}
    tables["floors"] = [{}] if process else []
    if sums:
        ratio |= likelihood_ratio(sums[0], cell.alpha)
        nats, sizes = (_sums_of(finished, name) for name in ("nats", "bytes"))
        tables["window_gaps"] = list(window_gaps(nats, sizes, context, cell.alpha))
    if sums and process:
        test = finished[0][0].windows.sample("test", "forward", finished[0][0].test_windows)
        tables["floors"] = list(floors(sums, process, test, cell.alpha))
    return {name: [row | cell.seed_counts for row in rows] for name, rows in tables.items()}
