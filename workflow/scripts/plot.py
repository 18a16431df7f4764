from pathlib import Path

from reversal_invariance.analysis.tables import read_tables
from reversal_invariance.command import run
from reversal_invariance.figures.register import draw
from reversal_invariance.figures.style import save, use_style


def main(tables: list[Path], figures: list[Path]) -> None:
    """Draw the named figures, each as PNG and PDF with its numbers as CSV."""
    use_style()
    loaded = read_tables(tables)
    for path in figures:
        save(draw(path.stem, loaded), path)


if __name__ == "__main__":
    run(main)
