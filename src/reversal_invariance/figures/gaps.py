"""Figures of the gap between the directions."""

from collections.abc import Sequence

import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from reversal_invariance.analysis.tables import Tables, main_rows, on_text
from reversal_invariance.figures.style import (
    GAP_LABEL,
    OTHER_COLOURS,
    Plot,
    cell_label,
    log_ticks,
    panels,
    points_with_intervals,
    shared_legend,
)
from reversal_invariance.layout import CELL

_PLOTTED = ("gap_pct", "ci_low", "ci_high")


def _zero_and_margin(ax: Axes, tables: Tables) -> None:
    margin = tables["gaps"]["margin_pct"][0]
    ax.axhspan(-margin, margin, color="0.92", label="equivalence margin", zorder=0)
    ax.axhline(0, color="0.5", linewidth=0.6, zorder=1)


def _split(table: pl.DataFrame, keys: Sequence[str]) -> list[pl.DataFrame]:
    return table.with_columns(panel=cell_label(table, keys)).partition_by("panel")


def _forest(table: pl.DataFrame, names: pl.Series, margin: float) -> tuple[Figure, Axes]:
    """One row for each cell, with its name on the left and its verdict on the right."""
    figure, (ax,) = panels(1, size=(7.5, 0.7 + 0.24 * len(table)))
    ax.axvspan(-margin, margin, color="0.92", label="equivalence margin")
    ax.axvline(0, color="0.5", linewidth=0.6)
    gap, low, high = (table[name].to_numpy() for name in _PLOTTED)
    rows = range(len(table))
    ax.hlines(rows, low, high, color=OTHER_COLOURS[0])
    ax.plot(gap, rows, "o", color=OTHER_COLOURS[0], markersize=4, label="mean over seeds")
    ax.set_yticks(rows, names.to_list())
    ax.set(ylim=(max(len(table), 1) - 0.5, -0.5))
    verdicts = ax.secondary_yaxis("right")
    verdicts.set_yticks(rows, [f"{v} (n = {n})" for v, n in table["verdict", "seeds"].rows()])
    verdicts.tick_params(length=0)
    verdicts.spines["right"].set_visible(False)
    shared_legend(figure)
    return figure, ax


def by_cell(tables: Tables) -> Plot:
    table = main_rows(tables, "gaps").select(*CELL, *_PLOTTED, "seeds", "verdict", "margin_pct")
    names = table.select(cell_label(table, list(CELL))).to_series()
    figure, ax = _forest(table, names, table["margin_pct"][0])
    ax.set(xlabel="Extra loss on reversed text, %")
    return Plot(figure, table)


def by_step(tables: Tables) -> Plot:
    table = main_rows(tables, "bands")
    cells = _split(table, list(CELL))
    figure, axes = panels(len(cells))
    for ax, cell in zip(axes, cells, strict=False):
        _zero_and_margin(ax, tables)
        step, gap, low, high = (cell[name].to_numpy() for name in ("step", *_PLOTTED))
        colour = OTHER_COLOURS[0]
        ax.fill_between(step, low, high, color=colour, alpha=0.2, lw=0, label="simultaneous band")
        ax.plot(step, gap, color=colour, label="mean over seeds")
        ax.set(title=cell["panel"][0], xlabel="Step", ylabel="Validation gap, %")
    shared_legend(figure)
    return Plot(figure, table)


def by_position(tables: Tables) -> Plot:
    whole = (pl.col("first") == 1) & (pl.col("last") == pl.col("context"))
    table = main_rows(tables, "window_gaps").filter(~whole)
    cells = _split(table, list(CELL))
    figure, axes = panels(len(cells))
    for ax, cell in zip(axes, cells, strict=False):
        ax.axhline(0, color="0.5", linewidth=0.6)
        points_with_intervals(ax, range(len(cell)), cell, "gap_pct", OTHER_COLOURS[0])
        bands = [f"{a}–{b}" if a < b else f"{a}" for a, b in cell["first", "last"].rows()]
        ax.set_xticks(range(len(cell)), bands, rotation=45)
        ax.set(title=cell["panel"][0], xlabel="Position in the window", ylabel="Gap, %")
    return Plot(figure, table)


def by_context(tables: Tables) -> Plot:
    """Only the models that were trained at several contexts, unless none was."""
    others = [key for key in CELL if key != "context"]
    table = main_rows(tables, "gaps")
    swept = table.filter(pl.len().over(others) > 1)
    table = table if swept.is_empty() else swept
    cells = _split(table.sort("context", maintain_order=True), others)
    figure, axes = panels(len(cells), size=(3.0, 3.0), share_y=True)
    for ax, cell in zip(axes, cells, strict=False):
        _zero_and_margin(ax, tables)
        points_with_intervals(ax, cell["context"], cell, "gap_pct", OTHER_COLOURS[0], "o-")
        log_ticks(ax, cell["context"])
        title = ", ".join(cell[others].row(0))
        ax.set(title=title, xlabel="Context, tokens", ylabel=GAP_LABEL)
    shared_legend(figure)
    return Plot(figure, table.select(*CELL, *_PLOTTED))


def controls(tables: Tables) -> Plot:
    null = tables["null"].with_columns(corpus=pl.format("forward twins on {}", "corpus"))
    parts = [on_text(tables, "gaps", text=False), null]
    table = pl.concat([part.select(*CELL, *_PLOTTED, "seeds", "verdict") for part in parts])
    repeats = table["corpus"].is_duplicated().any()
    names = table.select(cell_label(table, list(CELL) if repeats else ["corpus"])).to_series()
    figure, ax = _forest(table, names, tables["gaps"]["margin_pct"][0])
    ax.set_xscale("symlog", linthresh=1)
    ax.autoscale(axis="x")
    ax.set_xticks([-10, -1, 0, 1, 10], ["−10", "−1", "0", "1", "10"])
    ax.set(xlabel="Gap, % (logarithmic beyond ±1)")
    return Plot(figure, table)
