from pathlib import Path

from reversal_invariance.analysis.tables import table_of, write_table
from reversal_invariance.command import run
from reversal_invariance.storage import read_record


def main(records: list[Path], tables: list[Path]) -> None:
    """Gather into each table the rows that jobs recorded under its name."""
    loaded = [read_record(path) for path in records]
    for path in tables:
        rows = (row for record in loaded for row in record.get(path.stem, []))
        write_table(table_of(path.stem, rows), path)


if __name__ == "__main__":
    run(main)
