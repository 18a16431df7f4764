from pathlib import Path

import polars as pl

from reversal_invariance.analysis.tables import table_of, write_table
from reversal_invariance.command import run
from reversal_invariance.layout import CELL
from reversal_invariance.storage import read_record


def main(trials: list[Path], table: Path) -> None:
    """Tabulate the trials of a learning-rate sweep, and mark the best of each cell."""
    loss = pl.col("bits_per_byte")
    best = (loss == loss.min().over(list(CELL))).fill_null(False)
    write_table(table_of("learning_rates", map(read_record, trials)).with_columns(best=best), table)


if __name__ == "__main__":
    run(main)
