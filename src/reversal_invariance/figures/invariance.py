"""Figures of the formal checks."""

import polars as pl
import seaborn as sns

from reversal_invariance.analysis.settings import BROKEN, EXACT
from reversal_invariance.analysis.tables import Tables
from reversal_invariance.figures.style import Plot, palette, panels, shared_legend

# A logarithmic axis has no place for an exact zero.
_FLOOR = 1e-17
_TITLES = {
    "permutation": "Lemma 4.3",
    "mirrored": "Theorem 4.5, mirrored, corrected",
    "mirrored-as-written": "Theorem 4.5, mirrored, as written",
    "causal": "Theorem 4.5, causal",
}


def residuals(tables: Tables) -> Plot:
    numbers = tables["invariance"].select("check", "positions", "residual")
    points = numbers.with_columns(
        pl.col("check").str.strip_suffix("-control"),
        pl.col("residual").clip(_FLOOR),
        map=pl.when(pl.col("check").str.ends_with("-control"))
        .then(pl.lit("wrong map (control)"))
        .otherwise(pl.lit("map under test")),
    )
    figure, axes = panels(len(_TITLES), columns=2, size=(4.2, 2.5), share_y=True)
    for ax, (check, title) in zip(axes, _TITLES.items(), strict=True):
        ax.set(yscale="log", ylim=(_FLOOR / 10, 1e4))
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
        ax.set(title=title, xlabel="Position scheme", ylabel="Residual, nats per token")
    shared_legend(figure)
    return Plot(figure, numbers)
