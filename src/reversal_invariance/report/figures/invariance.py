"""Figures of the formal checks."""

import numpy as np
import polars as pl
import seaborn as sns

from reversal_invariance.measurement.verification.settings import BROKEN, EXACT, MEASURED
from reversal_invariance.report.figures.style import (
    DIRECTION_COLOURS,
    LOG_FLOOR,
    OTHER_COLOURS,
    Plot,
    by_label,
    footnote,
    palette,
    panels,
    shared_legend,
    wrapped,
)
from reversal_invariance.verdicts.tables import Tables

_NAMES_IN_A_ROW = 6
_TITLES = {
    "permutation": "Lemma 4.3",
    "mirrored": "Theorem 4.5, mirrored, corrected",
    "mirrored-as-written": "Theorem 4.5, mirrored, as written",
    "causal": "Theorem 4.5, causal",
}


def residuals(tables: Tables) -> Plot:
    table, kinds = tables["invariance"], "Position scheme"
    if table["positions"].has_nulls():
        named = table.with_columns(positions=pl.coalesce("positions", "size"))
        table = named.filter(pl.col("status").fill_null(MEASURED) == MEASURED)
        kinds += ", or size of another family"
    numbers = table.select("check", "positions", "residual")
    points = numbers.with_columns(
        pl.col("check").str.strip_suffix("-control"),
        pl.col("residual").clip(LOG_FLOOR),
        map=pl.when(pl.col("check").str.ends_with("-control"))
        .then(pl.lit("wrong map (control)"))
        .otherwise(pl.lit("map under test")),
    )
    figure, axes = panels(len(_TITLES), columns=2, size=(4.2, 2.5), share_y=True)
    for ax, (check, title) in zip(axes, _TITLES.items(), strict=True):
        ax.set(yscale="log", ylim=(LOG_FLOOR / 10, 1e4))
        for level in (EXACT, BROKEN):
            ax.axhline(level, color="0.6", linewidth=0.6, linestyle=":")
        rows = points.filter(pl.col("check") == check)
        if not rows.is_empty():
            sns.stripplot(
                rows.to_pandas(),
                x="positions",
                y="residual",
                hue="map",
                palette=palette(["map under test", "wrong map (control)"]),
                dodge=True,
                jitter=False,
                size=4,
                ax=ax,
            )
        if rows["positions"].n_unique() > _NAMES_IN_A_ROW:
            ax.tick_params("x", labelrotation=30, labelrotation_mode="xtick")
        ax.set(title=title, xlabel=kinds, ylabel="Residual, nats per token")
    shared_legend(figure)
    return Plot(figure, numbers)


def causal_reading(tables: Tables) -> Plot:
    table = tables["causal"]
    models = {
        "forward_bits_per_byte": ("θ on forward text", DIRECTION_COLOURS["forward"]),
        "reversed_bits_per_byte": ("trained on reversed text", DIRECTION_COLOURS["reversed"]),
        "mapped_bits_per_byte": ("Ψ(θ) on reversed text", OTHER_COLOURS[2]),
    }
    cells, note = by_label(table)
    figure, (ax,) = panels(1, size=(7, 1.1 + 0.16 * len(cells)))
    for (column, (name, colour)), marker in zip(models.items(), ("o", "|", "s"), strict=True):
        losses = [cell[column].drop_nulls() for cell in cells]
        rows = [(y, each.min(), each.mean(), each.max()) for y, each in enumerate(losses)]
        y, low, mean, high = np.array(rows, dtype=float).reshape(-1, 4).T
        ax.hlines(y, low, high, color=colour, linewidth=0.8)
        ax.plot(mean, y, marker, color=colour, markersize=5, markeredgewidth=1.2, label=name)
    ax.set_yticks(range(len(cells)), [wrapped(cell["label"][0], 70) for cell in cells])
    ax.set(xlabel="Test loss, bits per byte", ylim=(max(len(cells), 1) - 0.5, -0.5))
    ax.set_xlim(left=0)
    ax.grid(axis="y", color="0.92")
    footnote(figure, note)
    shared_legend(figure)
    return Plot(figure, table)
