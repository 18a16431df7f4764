from pathlib import Path

from reversal_invariance.corpus.settings import DIRECTIONS
from reversal_invariance.outputs.gathering import labelled, read_entries
from reversal_invariance.store.files import Record
from reversal_invariance.study.command import run
from reversal_invariance.study.outline import open_outline
from reversal_invariance.study.soundness import check_distinct
from reversal_invariance.verdicts.gaps import gap_table
from reversal_invariance.verdicts.replicates import with_blocks
from reversal_invariance.verdicts.tables import table_of, write_table


def main(outline: Path) -> None:
    """Tabulate the runs that exist. Every other run of the study is listed as missing."""
    study = open_outline(outline)
    check_distinct(study)
    rows: list[Record] = []
    points: list[Record] = []
    for entry in study.pairs():
        if Path(study.store.rows(entry.request, entry.seed)).exists():
            (found,) = read_entries(study, [entry])
            rows += found["runs"]
            points += found["curves"]
        else:
            missing = [{"direction": d, "status": "missing"} for d in DIRECTIONS]
            rows += labelled({"runs": missing}, entry.labels)["runs"]
    runs, done = with_blocks("runs", rows), sum(row["status"] != "missing" for row in rows)
    gaps = gap_table(runs, study.config.statistics)
    tables = {"runs": runs.drop("by_block"), "curves": table_of("curves", points), "gaps": gaps}
    for name, table in tables.items():
        path = Path(study.paths.incomplete(name))
        write_table(table.with_columns(complete=done == len(rows)), path)
    print(f"{done} of {len(rows)} runs are in {path.parent}.")


if __name__ == "__main__":
    run(main)
