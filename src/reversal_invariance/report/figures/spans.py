"""Where in the text the gap lies: by the length of a span, and in one passage."""

import json
import warnings

import numpy as np
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.patches import Rectangle

from reversal_invariance.corpus.settings import DIRECTIONS
from reversal_invariance.report.figures.style import (
    OTHER_COLOURS,
    Plot,
    cell_panels,
    log_ticks,
    panels,
    points_with_intervals,
    shared_legend,
    wrapped,
    zero_and_margin,
)
from reversal_invariance.store.files import Record
from reversal_invariance.verdicts.cells import describe, keys_of
from reversal_invariance.verdicts.tables import Tables, main_rows

_LINE = 72
_HIGHEST_NATS = 8


def by_length(tables: Tables) -> Plot:
    table = main_rows(tables, "spans").drop_nulls(["gap_pct", "first_shown"])
    figure, cells = cell_panels(table, "Span, tokens", "Gap, %", share_y=True)
    for ax, cell in cells:
        zero_and_margin(ax, tables["gaps"]["margin_pct"][0])
        points_with_intervals(ax, cell["length"], cell, "gap_pct", OTHER_COLOURS[0], "o-")
        if len(first := cell.filter("first_shown")):
            ring: Record = {
                "markersize": 10,
                "fillstyle": "none",
                "label": "first shown",
            }
            ax.plot(first["length"], first["gap_pct"], "ko", **ring)
        log_ticks(ax, cell["length"])
    shared_legend(figure)
    return Plot(figure, table)


def _shown(letter: str) -> str:
    return "↵" if letter == "\n" else letter if letter.isprintable() else "·"


def passage(tables: Tables) -> Plot:
    """Of the first cell. Each line of text is drawn twice, once for each direction."""
    table = main_rows(tables, "passage")
    table = next(iter(table.partition_by(keys_of(table))), table)
    letters = {
        start + index: letter
        for start, text in table["start", "text"].rows()
        for index, letter in enumerate(json.loads(text))
    }
    lines = -(-len(letters) // _LINE)
    figure, (ax,) = panels(1, size=(8.2, 0.75 + 0.6 * lines))
    # One colour for each nat. The darkest would hide the letters.
    light = ListedColormap(colormaps["YlOrRd"](np.linspace(0, 0.65, _HIGHEST_NATS)))
    colours = ScalarMappable(Normalize(0, _HIGHEST_NATS), light)
    for row in table.drop_nulls("nats").to_dicts():
        side, colour = DIRECTIONS.index(row["direction"]), colours.to_rgba(np.array(row["nats"]))
        for line in range(row["start"] // _LINE, (row["end"] - 1) // _LINE + 1):
            left, right = max(row["start"] - line * _LINE, 0), min(row["end"] - line * _LINE, _LINE)
            corner = (left, 2.6 * line + side)
            ax.add_patch(Rectangle(corner, right - left, 1, facecolor=colour, edgecolor="white"))
    middles = [2.6 * line + side + 0.5 for line in range(lines) for side in (0, 1)]
    font: Record = {"family": "DejaVu Sans Mono", "size": 9, "parse_math": False}
    for place, letter in letters.items():
        line, column = divmod(place, _LINE)
        for y in middles[2 * line : 2 * line + 2]:
            ax.text(column + 0.5, y + 0.2, _shown(letter), ha="center", va="baseline", **font)
    warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
    ax.set_yticks(middles, ["forward →", "reversed ←"] * lines)
    ax.set(xlim=(0, _LINE), ylim=(2.6 * max(lines, 1) - 0.6, 0), xticks=[])
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    for row in table.head(1).to_dicts():
        ax.set(title=wrapped(f"A description only: {describe(row, keys_of(table))}", 120))
    scale: Record = {"location": "bottom", "aspect": 50, "shrink": 0.5, "extend": "max"}
    figure.colorbar(colours, ax=ax, label="Loss of a token, nats", **scale)
    return Plot(figure, table)
