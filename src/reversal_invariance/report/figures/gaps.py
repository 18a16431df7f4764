"""Figures of the gap between the directions."""

import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from reversal_invariance.columns import CELL
from reversal_invariance.report.figures.style import (
    GAP_LABEL,
    OTHER_COLOURS,
    Plot,
    cell_panels,
    footnote,
    log_ticks,
    note_on_effects,
    panels,
    points_with_intervals,
    shared_legend,
    wrapped,
    zero_and_margin,
)
from reversal_invariance.verdicts.cells import (
    contrast_labels,
    describe,
    keys_of,
    labels_of,
    swept,
    usual_note,
    usual_values,
)
from reversal_invariance.verdicts.tables import WHOLE_WINDOW, Tables, main_rows, on_text

_PLOTTED = ("gap_pct", "ci_low", "ci_high")
_SHORT_NAME = 45
_FEW_ROWS, _MOST_CONTRASTS = 30, 120


def _forest(table: pl.DataFrame, names: pl.Series, margin: float) -> tuple[Figure, Axes]:
    """One row for each cell, with its name on the left and its verdict on the right."""
    width = 7.5 + 0.065 * max(0, max(map(len, names), default=0) - _SHORT_NAME)
    pitch = 0.24 if len(table) <= _FEW_ROWS else 0.155
    figure, (ax,) = panels(1, size=(width, 0.7 + pitch * len(table)))
    ax.axvspan(-margin, margin, color="0.92", label="equivalence margin")
    ax.axvline(0, color="0.5", linewidth=0.6)
    gap, low, high = (table[name].to_numpy() for name in _PLOTTED)
    rows = range(len(table))
    ax.hlines(rows, low, high, color=OTHER_COLOURS[0])
    ax.plot(gap, rows, "o", color=OTHER_COLOURS[0], markersize=4, label="mean over seeds")
    ax.set_yticks(rows, [wrapped(name, len(name)) for name in names])
    ax.set(ylim=(max(len(table), 1) - 0.5, -0.5))
    verdicts = ax.secondary_yaxis("right")
    verdicts.set_yticks(rows, [f"{v} (n = {n})" for v, n in table["verdict", "seeds"].rows()])
    verdicts.tick_params(length=0)
    verdicts.spines["right"].set_visible(False)
    shared_legend(figure)
    return figure, ax


def by_cell(tables: Tables) -> Plot:
    table = main_rows(tables, "gaps")
    table = table.select(*CELL, *_PLOTTED, "seeds", "verdict", "margin_pct", *swept(table))
    usual = usual_values(table)
    figure, ax = _forest(table, labels_of(table, usual=usual), table["margin_pct"][0])
    ax.set(xlabel="Extra loss on reversed text, %")
    footnote(figure, f"{usual_note(usual)} {note_on_effects(main_rows(tables, 'gaps'))}".strip())
    return Plot(figure, table)


def contrasts(tables: Tables) -> Plot:
    """If there are too many, each value is set against the first of its setting alone."""
    table, usual = tables["contrasts"], usual_values(main_rows(tables, "gaps"))
    if len(table) > _MOST_CONTRASTS:
        table = table.filter(pl.col("from") == pl.col("from").first().over("setting"))
    table = table.head(_MOST_CONTRASTS)
    margin = table["margin_pct"][0] if len(table) else 0
    names = contrast_labels(table, usual)
    figure, ax = _forest(table.rename({"difference_pct": "gap_pct"}), names, margin)
    ax.set(xlabel="Change in the gap, points")
    shown = f"{len(table)} of {len(tables['contrasts'])} contrasts."
    footnote(figure, f"{shown} {usual_note(usual)}")
    return Plot(figure, table)


def by_step(tables: Tables) -> Plot:
    table = main_rows(tables, "bands")
    figure, cells = cell_panels(table, "Step", "Validation gap, %")
    for ax, cell in cells:
        zero_and_margin(ax, tables["gaps"]["margin_pct"][0])
        step, gap, low, high = (cell[name].to_numpy() for name in ("step", *_PLOTTED))
        colour = OTHER_COLOURS[0]
        ax.fill_between(step, low, high, color=colour, alpha=0.2, lw=0, label="band over seeds")
        ax.plot(step, gap, color=colour, label="mean over seeds")
    shared_legend(figure)
    return Plot(figure, table)


def by_position(tables: Tables) -> Plot:
    table = main_rows(tables, "window_gaps").filter(~WHOLE_WINDOW)
    figure, cells = cell_panels(table, "Position in the window", "Gap, %")
    for ax, cell in cells:
        ax.axhline(0, color="0.5", linewidth=0.6)
        points_with_intervals(ax, range(len(cell)), cell, "gap_pct", OTHER_COLOURS[0])
        bands = [f"{a}–{b}" if a < b else f"{a}" for a, b in cell["first", "last"].rows()]
        ax.set_xticks(range(len(cell)), bands, rotation=45, ha="right", rotation_mode="anchor")
    return Plot(figure, table)


def by_context(tables: Tables) -> Plot:
    """Only the models that were trained at several contexts, unless none was."""
    table = main_rows(tables, "gaps")
    further = swept(table)
    others = [key for key in (*CELL, *further) if key != "context"]
    compared = table.filter(pl.len().over(others) > 1)
    table = table if compared.is_empty() else compared
    cells = table.sort("context", maintain_order=True).partition_by(others)
    figure, axes = panels(len(cells), size=(3.0, 3.0), share_y=True)
    for ax, cell in zip(axes, cells, strict=False):
        zero_and_margin(ax, tables["gaps"]["margin_pct"][0])
        points_with_intervals(ax, cell["context"], cell, "gap_pct", OTHER_COLOURS[0], "o-")
        log_ticks(ax, cell["context"])
        title = wrapped(describe(cell.row(0, named=True), others))
        ax.set(title=title, xlabel="Context, tokens", ylabel=GAP_LABEL)
    footnote(figure, note_on_effects(table))
    shared_legend(figure)
    return Plot(figure, table.select(*CELL, *_PLOTTED, *further))


def controls(tables: Tables) -> Plot:
    null = tables["null"].with_columns(corpus=pl.format("forward twins on {}", "corpus"))
    parts = [on_text(tables, "gaps", text=False), null]
    table = pl.concat(parts, how="diagonal_relaxed")
    table = table.select(*CELL, *_PLOTTED, "seeds", "verdict", *swept(table))
    repeats = table["corpus"].is_duplicated().any()
    names = labels_of(table, keys_of(table) if repeats else ["corpus"])
    figure, ax = _forest(table, names, tables["gaps"]["margin_pct"][0])
    ax.set_xscale("symlog", linthresh=1)
    ax.autoscale(axis="x")
    ax.set_xticks([-10, -1, 0, 1, 10], ["−10", "−1", "0", "1", "10"])
    ax.set(xlabel="Gap, % (logarithmic beyond ±1)")
    return Plot(figure, table)
