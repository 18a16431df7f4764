"""Figures of the paired training runs."""

from reversal_invariance.report.figures.style import (
    DIRECTION_COLOURS,
    Plot,
    cell_panels,
    shared_legend,
)
from reversal_invariance.verdicts.tables import Tables, main_rows

_DASHES = {"forward": "-", "reversed": "--"}
_RUN = ["seed", "tokenizer", "direction"]


def learning_curves(tables: Tables) -> Plot:
    curves = main_rows(tables, "curves")
    figure, cells = cell_panels(curves, "Step", "Bits per byte (validation)", of_gaps=False)
    for ax, cell in cells:
        for run in cell.sort("step", maintain_order=True).partition_by(_RUN):
            direction, losses = run["direction"][0], run["bits_per_byte"].to_numpy()
            look = {"color": DIRECTION_COLOURS[direction], "linestyle": _DASHES[direction]}
            ax.plot(run["step"], losses, linewidth=0.8, label=direction, **look)
    shared_legend(figure)
    return Plot(figure, curves)
