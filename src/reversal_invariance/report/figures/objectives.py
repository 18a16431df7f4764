"""Figures of the comparison of objectives."""

import polars as pl

from reversal_invariance.report.figures.style import (
    MARKERS,
    Plot,
    in_percent,
    palette,
    panels,
    points_with_intervals,
    shared_legend,
)
from reversal_invariance.training.objectives.register import NLL
from reversal_invariance.verdicts.claims.hypotheses import outcomes
from reversal_invariance.verdicts.tables import Tables, without_lost_means


def by_weight(tables: Tables) -> Plot:
    table = outcomes(without_lost_means(tables, "objectives")).filter(pl.len().over("outcome") > 1)
    others = table.filter(pl.col("objective") != NLL)
    weights = others["weight"].unique().sort().to_list()
    colours = palette(others["objective"].unique(maintain_order=True).to_list())
    groups = table.partition_by("outcome")
    figure, axes = panels(len(groups), size=(3.0, 2.6))
    for ax, rows in zip(axes, groups, strict=False):
        is_share = rows["measure"][0] == "accuracy"
        rows = in_percent(rows) if is_share else rows
        for plain in rows.filter(objective=NLL).drop_nulls("value").to_dicts():
            ax.axhline(plain["value"], color="black", linewidth=0.8, label="NLL, equal compute")
            if plain["ci_low"] is not None:
                ax.axhspan(plain["ci_low"], plain["ci_high"], color="0.9", zorder=0)
            if is_share:
                ax.axhline(plain["chance"], color="0.5", linewidth=0.8, ls=":", label="chance")
        for index, (name, colour) in enumerate(colours.items()):
            line = rows.filter(objective=name).sort("weight")
            shift = 0.3 * ((index + 0.5) / len(colours) - 0.5)
            x = [weights.index(weight) + shift for weight in line["weight"]]
            style = f"{MARKERS[index % len(MARKERS)]}-"
            points_with_intervals(ax, x, line, "value", colour, style, name)
        ax.set_xticks(range(len(weights)), [f"{weight:g}" for weight in weights])
        ax.set(title=rows["outcome"][0], xlabel="Weight of the term")
        ax.set(ylabel="Accuracy, %" if is_share else "Test loss, bits per byte")
    shared_legend(figure, columns=5)
    return Plot(figure, table)


def terms(tables: Tables) -> Plot:
    """The loss and each objective's term, as A varies at one entropy rate."""
    table = (
        without_lost_means(tables, "objectives")
        .filter(task="walks")
        .sort("divergence", maintain_order=True)
    )
    names = table.filter(measure="term")["objective"].unique(maintain_order=True).to_list()
    colours = palette([f"weight {weight:g}" for weight in table["weight"].unique().sort()])
    figure, axes = panels(2 * len(names), columns=2, size=(3.6, 2.5))
    for name, left, right in zip(names, axes[::2], axes[1::2], strict=False):
        left.axhline(table["entropy_rate"][0], color="0.5", ls=":", label="entropy rate h")
        plain = table.filter(objective=NLL)
        points_with_intervals(left, plain["divergence"], plain, "value", (0, 0, 0), "x-", "NLL")
        for ax, measure in ((left, "nats"), (right, "term")):
            for line in table.filter(objective=name, measure=measure).partition_by("weight"):
                label = f"weight {line['weight'][0]:g}"
                points_with_intervals(
                    ax, line["divergence"], line, "value", colours[label], "o-", label
                )
            ax.set(title=name, xlabel="True divergence A, nats")
        if name.startswith("divergence"):
            right.axline((0, 0), slope=-1, color="0.5", linewidth=0.6, label="−A")
        left.set(ylabel="Test loss, nats per symbol")
        right.set(ylabel="Term on test text, nats")
    shared_legend(figure)
    return Plot(figure, table)
