from pathlib import Path

import polars as pl

from reversal_invariance.outputs.gathering import gather
from reversal_invariance.study.command import run
from reversal_invariance.study.outline import open_outline
from reversal_invariance.verdicts.cells import keys_of
from reversal_invariance.verdicts.tables import table_of, write_table

_NAME = "learning_rates"


def main(outline: Path) -> None:
    """Tabulate the trials of a learning-rate sweep, and mark the best of each cell."""
    study = open_outline(outline)
    table, loss = (
        table_of(_NAME, gather(study, study.trials(), [_NAME])[_NAME]),
        pl.col("bits_per_byte"),
    )
    best = (loss == loss.min().over(keys_of(table))).fill_null(False)
    write_table(table.with_columns(best=best), Path(study.paths.table(_NAME)))


if __name__ == "__main__":
    run(main)
