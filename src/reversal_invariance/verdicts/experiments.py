"""Pools the runs of an experiment. Seeds are the replicates, and pair the conditions."""

import math

import numpy as np
import polars as pl

from reversal_invariance.columns import OBJECTIVE
from reversal_invariance.measurement.intervals import Estimate
from reversal_invariance.store.files import Record
from reversal_invariance.training.experiments.tables import QUESTION
from reversal_invariance.training.objectives.register import NLL
from reversal_invariance.verdicts.tables import table_of


def over_seeds(rows: pl.DataFrame) -> Estimate:
    """The mean `value` of one question's rows.

    Seeds that all get every question right, or every one wrong, have no spread, and yet leave
    doubt. So an accuracy's standard deviation is taken to be at least one question.
    """
    seeds = rows.drop_nulls("value").sort("seed", "block").partition_by("seed")
    if not seeds:
        return Estimate(math.nan, math.nan, 0)
    table = np.array([seed["value"].to_numpy() for seed in seeds])
    # Text has blocks, which all seeds share. A generated task has new questions for each seed.
    mean = (
        Estimate.of_seeds_and_blocks(table) if table.shape[1] > 1 else Estimate.of_mean(table[:, 0])
    )
    if len(seeds) < 2 or rows["measure"][0] != "accuracy":
        return mean
    least = 1 / min(sum(seed["questions"]) for seed in seeds) / math.sqrt(len(seeds))
    return mean if mean.se > least else Estimate(mean.value, least, len(seeds) - 1)


def paired(first: pl.DataFrame, second: pl.DataFrame) -> pl.DataFrame:
    """The rows of `first`, with the value of the same seed and block in `second` taken away."""
    keys = ["seed", "block"]
    both = first.join(second.select(*keys, other="value"), keys, validate="1:1", nulls_equal=True)
    return both.with_columns(value=pl.col("value") - pl.col("other")).sort("seed")


def _columns(rows: pl.DataFrame, names: tuple[str, ...], lowest: int, alpha: float) -> Record:
    mean = over_seeds(rows)
    numbers = [mean.value, *mean.interval(alpha).values()]
    if rows["measure"][0] == "accuracy":
        numbers = [min(1, max(lowest, number)) for number in numbers]
    return {} if math.isnan(mean.value) else dict(zip(names, numbers, strict=False))


def pooled_table(name: str, runs: pl.DataFrame, alpha: float) -> pl.DataFrame:
    """Each question's mean under each objective, and its difference from that under NLL."""
    plain = runs.filter(objective=NLL).partition_by(*QUESTION, as_dict=True)
    table = []
    for rows in runs.partition_by(*QUESTION, *OBJECTIVE):
        row, seeds = rows.row(0, named=True), rows.drop_nulls("value")["seed"].n_unique()
        row |= {"chance": rows["chance"].mean(), "seeds": seeds}
        row["seeds_lost"] = rows["seed"].n_unique() - seeds
        row |= _columns(rows, ("value", "ci_low", "ci_high"), 0, alpha)
        baseline = plain.get(tuple(row[key] for key in QUESTION))
        if row["objective"] != NLL and baseline is not None:
            names = ("difference", "difference_low", "difference_high")
            row |= _columns(paired(rows, baseline), names, -1, alpha)
        table.append(row)
    return table_of(name, table)
