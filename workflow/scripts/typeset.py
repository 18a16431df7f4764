from pathlib import Path

from reversal_invariance.report.latex import typeset
from reversal_invariance.store.files import write_text
from reversal_invariance.study.command import run
from reversal_invariance.study.outline import open_outline
from reversal_invariance.verdicts.tables import read_tables


def main(outline: Path) -> None:
    """Write the main tables as LaTeX."""
    study = open_outline(outline)
    tables = read_tables(Path(study.paths.table(name)) for name in study.latex_tables)
    for name in study.latex_tables:
        write_text(Path(study.paths.latex(name)), typeset(name, tables))


if __name__ == "__main__":
    run(main)
