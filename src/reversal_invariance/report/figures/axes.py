"""The gap and the loss along each setting that the study sweeps."""

from collections.abc import Iterator

import polars as pl
from matplotlib.axes import Axes

from reversal_invariance.columns import CELL
from reversal_invariance.report.figures.style import (
    GAP_LABEL,
    MARKERS,
    OTHER_COLOURS,
    Plot,
    footnote,
    note_on_effects,
    panels,
    points_with_intervals,
    wrapped,
    zero_and_margin,
)
from reversal_invariance.store.files import Record
from reversal_invariance.verdicts.cells import (
    join_cells,
    keys_of,
    labels_of,
    setting_name,
    swept,
    usual_note,
    usual_values,
    value_text,
    with_first_values,
)
from reversal_invariance.verdicts.tables import Tables, main_rows

_LINES_IN_A_PANEL = 6
# More names than this overlap unless they slant.
_LEVEL_NAMES = 3
_LOSS = "forward_bits_per_byte"


def _rows(table: pl.DataFrame, usual: Record) -> Iterator[tuple[str, list[pl.DataFrame]]]:
    """For each axis, lines of cells that differ in it alone, a few at a time."""
    for key in swept(table):
        # The unit of reversal decides which pairing is used, and has a column of its own.
        follows = ["pairing", "reversal"] if key.endswith("reversal") else []
        apart = table.n_unique(["corpus", key])
        follows = [name for name in follows if table.n_unique(list({"corpus", key, name})) == apart]
        others = [name for name in (*CELL, *swept(table)) if name not in (key, *follows)]
        # `characters` asks for no vocabulary, and still belongs with the other segmentations.
        cells = with_first_values(table, ["vocab_size"] if key == "segmentation" else [])
        compared = cells.filter(pl.len().over(others) > 1)
        lines = compared.with_columns(labels_of(compared, others, usual)).partition_by(others)
        for start in range(0, len(lines), _LINES_IN_A_PANEL):
            yield key, lines[start : start + _LINES_IN_A_PANEL]


def _draw_row(left: Axes, right: Axes, key: str, lines: list[pl.DataFrame]) -> None:
    values = pl.concat(line[key] for line in lines).unique(maintain_order=True)
    is_scale = values.dtype.is_numeric()
    levels = (values.sort() if is_scale else values).to_list()
    for index, line in enumerate(lines):
        line = line.with_columns(x=pl.Series(map(levels.index, line[key]))).sort("x")
        colour, style = OTHER_COLOURS[index], MARKERS[index % len(MARKERS)]
        style += "-" if is_scale else ""
        apart = line["x"] + 0.3 * ((index + 0.5) / len(lines) - 0.5)
        points_with_intervals(left, apart, line, "gap_pct", colour, style)
        label = wrapped(line["label"][0])
        right.plot(apart, line[_LOSS].to_numpy(), style, color=colour, markersize=4, label=label)
    for ax, label in ((left, GAP_LABEL), (right, "Forward test loss, bits per byte")):
        ax.set_xticks(range(len(levels)), [wrapped(value_text(level), 16) for level in levels])
        if not is_scale and len(levels) > _LEVEL_NAMES:
            for name in ax.get_xticklabels():
                name.set(rotation=20, ha="right", rotation_mode="anchor")
        ax.set(xlabel=setting_name(key), ylabel=label, xlim=(-0.5, len(levels) - 0.5))
    right.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5), fontsize=7.5)


def by_setting(tables: Tables) -> Plot:
    forward = tables["runs"].filter(direction="forward")
    losses = forward.group_by(keys_of(forward)).agg(pl.col("bits_per_byte").mean().alias(_LOSS))
    table = join_cells(main_rows(tables, "gaps"), losses)
    table = table.select(*keys_of(table), "gap_pct", "ci_low", "ci_high", _LOSS)
    usual = usual_values(table)
    rows = list(_rows(table, usual))
    figure, axes = panels(2 * len(rows), columns=2, size=(4.6, 2.9))
    for (key, lines), left, right in zip(rows, axes[::2], axes[1::2], strict=False):
        zero_and_margin(left, tables["gaps"]["margin_pct"][0])
        _draw_row(left, right, key, lines)
    footnote(figure, f"{usual_note(usual)} {note_on_effects(table)}".strip())
    return Plot(figure, table if rows else table.clear())
