"""Each cell's log losses by seed and by block of test text, from which its intervals follow."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from reversal_invariance.columns import IMPLIED, OBJECTIVE
from reversal_invariance.corpus.settings import DIRECTIONS
from reversal_invariance.measurement.effects import effect_in, effect_of
from reversal_invariance.measurement.pooling import Floats, log_loss_by_block
from reversal_invariance.store.files import Record
from reversal_invariance.tokenization.settings import CROSSED
from reversal_invariance.verdicts.cells import keys_of
from reversal_invariance.verdicts.tables import table_of

# For each seed, a value for each block of test text. None stands for a seed that lost a run.
BySeed = dict[int, Floats | None]
_DESCRIBING = ("recipe", *OBJECTIVE, *IMPLIED)


class Replicates(NamedTuple):
    cell: Record
    losses: BySeed  # each shaped pair × direction × block

    def effect(self, name: str) -> BySeed:
        return {
            seed: None if losses is None else effect_in(losses, name)
            for seed, losses in self.losses.items()
        }

    def gaps(self) -> BySeed:
        return self.effect(effect_of(self.cell))


def with_blocks(name: str, rows: Iterable[Record]) -> pl.DataFrame:
    """A table of runs, with each one's log loss `by_block` if it finished."""
    kept, blocks = [], []
    for row in rows:
        sums = row.get("sums")
        kept.append({key: value for key, value in row.items() if key != "sums"})
        blocks.append(sums and log_loss_by_block(sums["nats"], sums["bytes"]).tolist())
    return table_of(name, kept).with_columns(pl.Series("by_block", blocks, pl.List(pl.Float64)))


def _arranged(runs: list[Record], is_crossed: bool) -> Floats | None:
    tokenizers = DIRECTIONS if is_crossed else [None]
    found = {(r["tokenizer"] if is_crossed else None, r["direction"]): r["by_block"] for r in runs}
    losses = [[found.get((tokenizer, d)) for d in DIRECTIONS] for tokenizer in tokenizers]
    return None if any(None in pair for pair in losses) else np.array(losses)


def replicates_of(runs: pl.DataFrame) -> list[Replicates]:
    """From a table `with_blocks`, in its order."""
    keys = [*keys_of(runs), *_DESCRIBING]
    found = []
    for rows in runs.partition_by(keys_of(runs)):
        cell = rows.select(keys).row(0, named=True)
        seeds: dict[int, list[Record]] = {}
        for run in rows.select("seed", "tokenizer", "direction", "by_block").to_dicts():
            seeds.setdefault(run["seed"], []).append(run)
        is_crossed = cell["pairing"] == CROSSED
        found.append(Replicates(cell, {s: _arranged(seeds[s], is_crossed) for s in seeds}))
    return found


def mean_over(values: BySeed, seeds: Iterable[int]) -> float | None:
    means = [each.mean() for seed in seeds if (each := values[seed]) is not None]
    return float(np.mean(means)) if means else None


def _merged(values: Floats, blocks: int) -> Floats:
    """As if neighbours were one block, which keeps the mean and its standard error."""
    deviations = [part.sum() for part in np.array_split(values - values.mean(), blocks)]
    return np.asarray(values.mean() + np.array(deviations) * blocks / len(values))


def difference(later: BySeed, earlier: BySeed) -> BySeed:
    """For the seeds that both have, block by block, since the blocks may be the same text."""
    found: BySeed = {}
    for seed in (seed for seed in earlier if seed in later):
        one, other = later[seed], earlier[seed]
        if one is None or other is None:
            found[seed] = None
        else:
            blocks = min(len(one), len(other))
            found[seed] = _merged(one, blocks) - _merged(other, blocks)
    return found
