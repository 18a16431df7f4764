"""Draws registered figures."""

from collections.abc import Iterable
from pathlib import Path

from reversal_invariance.imports import load
from reversal_invariance.report.figures.register import FIGURES
from reversal_invariance.report.figures.style import Plot, panels, save, use_style
from reversal_invariance.verdicts.tables import Tables, read_tables


def draw(name: str, tables: Tables) -> Plot:
    plot: Plot = load(FIGURES[name].place)(tables)
    if len(plot.numbers):
        return plot
    figure, (ax,) = panels(1, size=(5.2, 0.6))
    ax.text(0.5, 0.5, "This study did not measure it.", ha="center", va="center")
    ax.set_axis_off()
    return Plot(figure, plot.numbers)


def draw_all(tables: Iterable[Path], pictures: Iterable[Path]) -> None:
    """Each as the PNG file that bears its name and as PDF, with its numbers as CSV."""
    use_style()
    loaded = read_tables(tables)
    for path in pictures:
        save(draw(path.stem, loaded), path)
