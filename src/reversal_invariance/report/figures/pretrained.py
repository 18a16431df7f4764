"""The figure of published models."""

import polars as pl
from matplotlib.axes import Axes

from reversal_invariance.measurement.verification.settings import TOLERANCES
from reversal_invariance.report.figures.style import (
    DIRECTION_COLOURS,
    MARKERS,
    OTHER_COLOURS,
    Plot,
    panels,
    wrapped,
)
from reversal_invariance.verdicts.tables import Tables

_KEYS = ("model", "corpus", "context")
_READINGS = {
    "forward": ("forward", DIRECTION_COLOURS["forward"]),
    "mirrored": ("mirrored", OTHER_COLOURS[0]),
    "unflipped": ("positions not flipped (control)", OTHER_COLOURS[1]),
    "causal": ("causal", OTHER_COLOURS[2]),
    "reversed": ("its reversed model", DIRECTION_COLOURS["reversed"]),
}
_UNITS = dict(zip(("token", "word", "sentence"), OTHER_COLOURS[3:], strict=False))
_FLOOR = 1e-8
_ROW_HEIGHT = 0.75


def _place(index: int, count: int) -> pl.Expr:
    """Of one among `count` marks that share a row."""
    return pl.col("row") + _ROW_HEIGHT * ((index + 0.5) / count - 0.5)


def _losses(ax: Axes, table: pl.DataFrame) -> None:
    shown = [name for name in _READINGS if name in table["reading"]]
    for index, name in enumerate(shown):
        rows = table.filter(reading=name).with_columns(y=_place(index, len(shown)))
        label, colour = _READINGS[name]
        losses = rows["bits_per_byte"].to_numpy()
        ax.barh(rows["y"], losses, _ROW_HEIGHT / len(shown), color=colour, label=label)
    ax.set(xlabel="Test loss, bits per byte")


def _residuals(ax: Axes, table: pl.DataFrame) -> None:
    for name, marker in zip(("mirrored", "unflipped"), MARKERS, strict=False):
        rows, (label, colour) = table.filter(reading=name), _READINGS[name]
        residuals = rows["residual"].clip(_FLOOR).to_numpy()
        ax.plot(residuals, rows["row"], marker, color=colour, label=label)
    for row in table.filter(reading="mirrored").drop_nulls("note")["row"]:
        box = {"color": "white"}
        ax.text(1e-3, row, "cannot be mirrored this way", ha="center", va="center", bbox=box)
    for level in TOLERANCES["float32"]:
        ax.axvline(level, color="0.6", linewidth=0.6, linestyle=":")
    ax.set(xscale="log", xlim=(_FLOOR / 3, 300), xlabel="Largest change in a token's loss, nats")


def _divergences(ax: Axes, table: pl.DataFrame) -> None:
    ax.axvline(0, color="0.5", linewidth=0.6)
    for index, (unit, colour) in enumerate(_UNITS.items()):
        rows = table.filter(unit=unit).with_columns(y=_place(index, len(_UNITS)))
        score, low, high = (rows[n].to_numpy() for n in ("model_score_nats", "ci_low", "ci_high"))
        ax.hlines(rows["y"], low, high, color=colour)
        ax.plot(score, rows["y"], MARKERS[index], color=colour, markersize=4, label=f"by {unit}")
    ax.set(xlabel="The model's log p(x) − log p(rev x),\nnats per token")


def readings(tables: Tables) -> Plot:
    subjects = tables["pretrained"].select(_KEYS).unique(maintain_order=True).with_row_index("row")
    losses, divergences = (
        tables[name].join(subjects, _KEYS, maintain_order="left")
        for name in ("pretrained", "pretrained_divergence")
    )
    figure, axes = panels(3, size=(3.3, 1.3 + 0.7 * len(subjects)), share_y=True)
    _losses(axes[0], losses)
    _residuals(axes[1], losses)
    _divergences(axes[2], divergences)
    names = (f"{m}, {corpus}, context {c}" for m, corpus, c in subjects.select(_KEYS).rows())
    axes[0].set_yticks(subjects["row"].to_list(), [wrapped(name, 20) for name in names])
    axes[0].set(ylim=(max(len(subjects), 1) - 0.5, -0.5))
    for ax in axes if len(subjects) else ():
        ax.legend(loc="lower left", bbox_to_anchor=(0, 1), frameon=False)
    numbers = [
        losses.select(*_KEYS, "reading", "bits_per_byte", "residual"),
        divergences.select(*_KEYS, "unit", "model_score_nats", "ci_low", "ci_high"),
    ]
    return Plot(figure, pl.concat(numbers, how="diagonal"))
