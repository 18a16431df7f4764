"""The gap along a ladder of budgets, beside published points. Nothing is extrapolated."""

import polars as pl

from reversal_invariance.columns import CELL
from reversal_invariance.report.figures.style import (
    GAP_LABEL,
    MARKERS,
    OTHER_COLOURS,
    Plot,
    note_on_effects,
    panels,
    points_with_intervals,
    shared_legend,
    wrapped,
)
from reversal_invariance.store.files import Record
from reversal_invariance.verdicts.cells import join_cells, keys_of, labels_of, swept
from reversal_invariance.verdicts.tables import Tables, main_rows

_BITS, _NATS = "forward_bits_per_byte", "forward_nats_per_token"
_ARROWS_TOKENS = (0.46e9, 1.84e9, 6.91e9, 13.8e9, 26.7e9)
# Name, source, tokens seen, forward losses, and gaps in percent.
_PUBLISHED = [
    (
        "[1], English",
        "arXiv 2401.17505",
        _ARROWS_TOKENS,
        (3.545, 3.200, 3.000, 2.933, 2.880),
        (0.25, 0.38, 0.51, 0.63, 0.76),
    ),
    (
        "[1], French",
        "arXiv 2401.17505",
        _ARROWS_TOKENS,
        (3.444, 3.099, 2.900, 2.836, 2.788),
        (2.26, 2.57, 2.83, 2.75, 2.62),
    ),
    ("[2]", "arXiv 2502.18435", (350e9,) * 3, (2.668, 2.345, 2.087), (2.10, 2.17, 2.44)),
]
_STYLES = ("o--", "s--", "^")
_NOTES = (
    "[1] Papadopoulos, Wenger and Hongler, arXiv 2401.17505: checkpoints of one pair of runs of "
    "405 million parameters. Read off their figure of validation losses.\n"
    "[2] Zhang et al., arXiv 2502.18435: training losses of three pairs of 2 to 8 billion "
    "parameters.\n"
    "Both reverse one tokenizer's tokens, which adds the side effect to the direction effect.\n"
    "Text, tokenizers and scale all differ, so losses per token are not on one scale."
)


def _ladders(tables: Tables) -> pl.DataFrame:
    """The cells that have other budgets, with a `series` for each ladder."""
    forward = tables["runs"].filter(direction="forward")
    means = forward.group_by(keys_of(forward)).agg(
        pl.col("tokens_seen").mean(), pl.col("bits_per_byte").mean().alias(_BITS)
    )
    cells = join_cells(main_rows(tables, "gaps"), means)
    others = [key for key in (*CELL, *swept(cells)) if key != "steps"]
    cells = cells.filter(pl.len().over(others) > 1).sort("steps", maintain_order=True)
    cells = cells.with_columns(series=labels_of(cells, others))
    return cells.select("series", "steps", "tokens_seen", _BITS, "gap_pct", "ci_low", "ci_high")


def by_budget(tables: Tables) -> Plot:
    ours = _ladders(tables)
    theirs = pl.DataFrame(
        {"series": name, "source": source, "tokens_seen": seen, _NATS: loss, "gap_pct": gap}
        for name, source, *points in _PUBLISHED
        for seen, loss, gap in zip(*points, strict=True)
    )
    figure, (by_tokens, by_bits, by_nats) = panels(3, size=(3.4, 4.2), share_y=True)
    for index, line in enumerate(ours.partition_by("series")):
        colour = OTHER_COLOURS[index % len(OTHER_COLOURS)]
        style, label = f"{MARKERS[index % len(MARKERS)]}-", wrapped(line["series"][0])
        for ax, x in ((by_tokens, "tokens_seen"), (by_bits, _BITS)):
            points_with_intervals(ax, line[x], line, "gap_pct", colour, style, label)
    for line, style in zip(theirs.partition_by("series"), _STYLES, strict=True):
        look: Record = {"color": "0.25", "markersize": 4, "fillstyle": "none", "linewidth": 0.8}
        for ax, x in ((by_tokens, "tokens_seen"), (by_nats, _NATS)):
            ax.plot(line[x], line["gap_pct"], style, label=line["series"][0], **look)
    by_tokens.set(xscale="log", xlabel="Tokens seen", ylabel=GAP_LABEL)
    by_bits.set(title="This study", xlabel="Forward test loss, bits per byte")
    by_nats.set(title="Published", xlabel="Forward loss, nats per token")
    for ax in (by_tokens, by_bits, by_nats):
        ax.axhline(0, color="0.5", linewidth=0.6)
        ax.xaxis.set_inverted(ax is not by_tokens)  # Training goes to the right in every panel.
    shared_legend(figure, columns=3)
    notes = f"{_NOTES}\n{note_on_effects(main_rows(tables, 'gaps'))}".strip()
    figure.supxlabel(notes, x=0.01, ha="left", fontsize=7)
    return Plot(figure, pl.concat([ours, theirs], how="diagonal") if len(ours) else ours)
