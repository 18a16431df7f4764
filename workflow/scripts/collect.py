from pathlib import Path

from reversal_invariance.outputs.gathering import entries_of, gather
from reversal_invariance.study.command import run
from reversal_invariance.study.outline import open_outline
from reversal_invariance.study.soundness import check_distinct
from reversal_invariance.verdicts.cells import first_cell_of_each_corpus
from reversal_invariance.verdicts.register import GATHERED
from reversal_invariance.verdicts.spans import judge_spans
from reversal_invariance.verdicts.tables import table_of, write_table


def main(outline: Path, rule: str) -> None:
    """Gather into each table the rows that the study's records hold under its name."""
    study = open_outline(outline)
    check_distinct(study)
    for name, rows in gather(study, entries_of(study, rule), GATHERED[rule]).items():
        table = table_of(name, rows)
        if name == "spans":
            table = judge_spans(table, study.config.statistics)
        if name == "passage":
            table = first_cell_of_each_corpus(table)
        write_table(table, Path(study.paths.table(name)))


if __name__ == "__main__":
    run(main)
