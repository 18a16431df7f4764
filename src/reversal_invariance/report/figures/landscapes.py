"""Figures of Corollary 4.6."""

import polars as pl

from reversal_invariance.report.figures.style import (
    DIRECTION_COLOURS,
    LOG_FLOOR,
    OTHER_COLOURS,
    Plot,
    panels,
    shared_legend,
)
from reversal_invariance.verdicts.tables import Tables

# The mirrored line is dotted, since it lies exactly on the forward one.
_LINES = {
    "forward": ("forward", DIRECTION_COLOURS["forward"], "-"),
    "mirrored": ("reversed, mirrored reading", "black", ":"),
    "causal": ("reversed, causal reading", DIRECTION_COLOURS["reversed"], "--"),
    "mirrored-control": ("mirrored, wrong map", OTHER_COLOURS[1], "-."),
}


def _draw(table: pl.DataFrame, x: str, y: str, labels: dict[str, str]) -> Plot:
    table = table.filter(pl.col("reading").is_in(list(_LINES)))
    schemes = table.partition_by("positions")
    figure, axes = panels(len(schemes), share_y=True)
    for ax, scheme in zip(axes, schemes, strict=False):
        for line in scheme.partition_by("reading"):
            label, colour, style = _LINES[line["reading"][0]]
            ax.plot(line[x], line[y].clip(LOG_FLOOR), style, color=colour, label=label)
        ax.set(title=scheme["positions"][0], **labels)
    shared_legend(figure)
    return Plot(figure, table.select("positions", "reading", x, y))


def slices(tables: Tables) -> Plot:
    labels = {"xlabel": "Offset along the direction", "ylabel": "Loss, nats per token"}
    return _draw(tables["slices"], "offset", "loss", labels)


def paths(tables: Tables) -> Plot:
    labels = {"xlabel": "Step", "ylabel": "Largest weight difference", "yscale": "log"}
    others = tables["paths"].filter(pl.col("reading") != "forward")
    return _draw(others, "step", "distance", labels)
