"""Reads and writes tables, with the columns and types that the layout gives them."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

from reversal_invariance.layout import TABLES
from reversal_invariance.objectives.settings import NLL
from reversal_invariance.storage import Record, atomic

Tables = dict[str, pl.DataFrame]


def table_of(name: str, rows: Iterable[Record]) -> pl.DataFrame:
    """A column that a row does not mention is empty there."""
    columns = TABLES[name]
    cells = [
        [None if row.get(name) is None else kind(row[name]) for name, kind in columns.items()]
        for row in rows
    ]
    return pl.DataFrame(cells, schema=columns, orient="row")


def write_table(table: pl.DataFrame, path: Path) -> None:
    with atomic(path) as scratch:
        table.write_csv(scratch)


def read_tables(paths: Iterable[Path]) -> Tables:
    """A table that is not among `paths` is empty."""
    return {name: table_of(name, []) for name in TABLES} | {
        path.stem: pl.read_csv(path, schema=pl.Schema(TABLES[path.stem]), glob=False)
        for path in paths
    }


def on_text(tables: Tables, name: str, text: bool = True) -> pl.DataFrame:
    """A table's rows for real text, or else for synthetic sources."""
    synthetic = tables["corpora"].drop_nulls("synthetic")["corpus"].to_list()
    return tables[name].filter(pl.col("corpus").is_in(synthetic).fill_null(False) != text)


def main_rows(tables: Tables, name: str) -> pl.DataFrame:
    """A table's rows for real text, or all of them in a study that has no text."""
    return on_text(tables, name) if len(on_text(tables, name)) else tables[name]


def whole(tables: Tables, name: str) -> pl.DataFrame:
    """An experiment's table, without the means from which a diverged seed is missing."""
    lost = pl.col("seeds_lost") > 0
    blanked = (pl.when(~lost).then(column).name.keep() for column in ("value", "ci_low", "ci_high"))
    return tables[name].with_columns(*blanked)


def under_nll(table: pl.DataFrame) -> pl.DataFrame:
    """The paper's claims are about NLL, so cells with another objective do not count."""
    return table.filter(pl.col("objective").fill_null(NLL) == NLL)
