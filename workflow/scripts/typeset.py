from pathlib import Path

from reversal_invariance.analysis.latex import typeset
from reversal_invariance.analysis.tables import read_tables
from reversal_invariance.command import run
from reversal_invariance.storage import atomic


def main(tables: list[Path], latex: list[Path]) -> None:
    """Write the named tables as LaTeX."""
    loaded = read_tables(tables)
    for path in latex:
        with atomic(path) as scratch:
            scratch.write_text(typeset(path.stem, loaded), encoding="utf-8")


if __name__ == "__main__":
    run(main)
