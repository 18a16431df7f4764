from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from reversal_invariance.outputs.gathering import read_entries
from reversal_invariance.study.command import run
from reversal_invariance.study.design import Entry, Study
from reversal_invariance.study.outline import open_outline
from reversal_invariance.verdicts.claims.register import claim_table
from reversal_invariance.verdicts.contrasts import contrast_table
from reversal_invariance.verdicts.gaps import band_table, effect_table, gap_table, null_table
from reversal_invariance.verdicts.pairings import pairing_table
from reversal_invariance.verdicts.replicates import BySeed, with_blocks
from reversal_invariance.verdicts.tables import read_tables, write_table


def _scored(study: Study, name: str, entries: Iterable[Entry]) -> pl.DataFrame:
    return with_blocks(
        name, (row for record in read_entries(study, entries) for row in record[name])
    )


def _baselines(study: Study) -> list[BySeed]:
    records = read_entries(study, study.measurements("baseline"))
    return [
        dict(zip(cell.seeds, np.array(record["losses"]), strict=True))
        for cell, record in zip(study.cells, records, strict=True)
    ]


def main(outline: Path, sources: list[str], derived: list[str]) -> None:
    """Derive gaps and verdicts from the runs' scores and from other tables, in the order given."""
    study = open_outline(outline)
    paths, statistics, asked = study.paths, study.config.statistics, study.config.compared_corpora
    tables = read_tables(Path(paths.table(name)) for name in sources)
    runs = cache(lambda: _scored(study, "runs", study.pairs()))
    makers: dict[str, Callable[[], pl.DataFrame]] = {
        "gaps": lambda: gap_table(runs(), statistics),
        "effects": lambda: effect_table(runs(), _baselines(study), statistics),
        "contrasts": lambda: contrast_table(runs(), tables["corpora"], statistics, asked),
        "pairings": lambda: pairing_table(runs(), statistics),
        "null": lambda: null_table(runs(), _scored(study, "twins", study.twins()), statistics),
        "bands": lambda: band_table(tables["curves"], statistics),
        "claims": lambda: claim_table(tables, statistics),
    }
    for name in derived:
        tables[name] = makers[name]()
        write_table(tables[name], Path(paths.table(name)))


if __name__ == "__main__":
    run(main)
