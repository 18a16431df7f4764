from pathlib import Path

from reversal_invariance.report.figures.drawing import draw_all
from reversal_invariance.study.command import run
from reversal_invariance.study.outline import open_outline


def main(outline: Path, tables: list[str], figures: list[str]) -> None:
    """Draw the named figures from the named tables."""
    draw_all(open_outline(outline).paths, tables, figures)


if __name__ == "__main__":
    run(main)
