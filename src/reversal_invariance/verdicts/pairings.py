"""How much of a gap comes from learning a tokenizer for each direction."""

import polars as pl

from reversal_invariance.measurement.effects import TOKEN_REVERSAL
from reversal_invariance.tokenization.settings import CROSSED
from reversal_invariance.verdicts.cells import identity_of, join_cells, keys_of
from reversal_invariance.verdicts.replicates import Replicates, difference, mean_over, replicates_of
from reversal_invariance.verdicts.rules import weigh
from reversal_invariance.verdicts.settings import Statistics
from reversal_invariance.verdicts.tables import table_of


def _parameters(runs: pl.DataFrame, cell: Replicates) -> set[int]:
    own = pl.DataFrame([cell.cell]).select(keys_of(runs))
    return set(join_cells(runs, own, how="semi")["parameters"].drop_nulls())


def pairing_table(runs: pl.DataFrame, statistics: Statistics) -> pl.DataFrame:
    """Each cell's gap minus that of the same cell under the exact pair, seed by seed.

    Where there is no exact cell, the first pair of a crossed one serves.
    """
    cells, keys = replicates_of(runs), keys_of(runs, without=["pairing"])
    exact = {
        identity_of(each.cell, keys): each
        for pairing in (CROSSED, "exact")
        for each in cells
        if each.cell["pairing"] == pairing
    }
    rows = []
    for each in (each for each in cells if each.cell["pairing"] not in (CROSSED, "exact")):
        if not (base := exact.get(identity_of(each.cell, keys))):
            continue
        own, other = each.gaps(), base.effect(TOKEN_REVERSAL)
        added = difference(own, other)
        if seeds := [seed for seed, values in added.items() if values is not None]:
            row = weigh(each.cell, added.values(), statistics).columns
            row |= {"added_pct": row["gap_pct"], "gap_pct": mean_over(own, seeds)}
            row["exact_gap_pct"] = mean_over(other, seeds)
            rows.append(row | {"same_size": _parameters(runs, each) == _parameters(runs, base)})
    return table_of("pairings", rows)
