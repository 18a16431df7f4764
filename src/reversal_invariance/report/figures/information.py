"""Figures of entropy and time-reversal divergence."""

import polars as pl

from reversal_invariance.columns import CELL
from reversal_invariance.report.figures.style import (
    DIRECTION_COLOURS,
    FEW_CORPORA,
    MARKERS,
    OTHER_COLOURS,
    Plot,
    palette,
    panels,
    points_with_intervals,
    shared_legend,
    wrapped,
)
from reversal_invariance.verdicts.cells import join_cells, labels_of, swept
from reversal_invariance.verdicts.claims.information import fixed_entropy_floors, learner_keys
from reversal_invariance.verdicts.tables import Tables, main_rows, on_text

_ESTIMATORS = palette(["plug-in", "variational", "likelihood-ratio"])
_UNIT = pl.format("{}, by {}", "corpus", "unit").alias("panel")
_TITLE_WIDTH = 26


def _title(group: pl.DataFrame) -> str:
    return wrapped(group["panel"][0], _TITLE_WIDTH)


def _by_unit(table: pl.DataFrame) -> list[pl.DataFrame]:
    drawn = table.filter(unit="character") if table["corpus"].n_unique() > FEW_CORPORA else table
    return drawn.with_columns(_UNIT).partition_by("panel")


def entropy(tables: Tables) -> Plot:
    table = main_rows(tables, "entropy")
    groups = _by_unit(table)
    styles = {"forward": "o-", "reversed": "x--", "shuffled": ".:"}
    figure, axes = panels(len(groups), columns=4, size=(2.4, 2.4))
    for ax, group in zip(axes, groups, strict=False):
        for direction, style in styles.items():
            line = group.filter(direction=direction)
            colour = DIRECTION_COLOURS.get(direction, OTHER_COLOURS[2])
            ax.plot(line["order"], line["conditional"], style, color=colour, label=direction)
        if len(poor := group.filter(reliable=False)):
            ax.plot(
                poor["order"],
                poor["conditional"],
                "ko",
                ms=9,
                mfc="none",
                label="counts too sparse",
            )
        ax.set(title=_title(group), xlabel="Order k", ylabel="Conditional entropy, nats")
        ax.set_xticks(group["order"].unique())
    shared_legend(figure)
    return Plot(
        figure, table.select("corpus", "unit", "direction", "order", "conditional", "reliable")
    )


def divergence(tables: Tables) -> Plot:
    table = main_rows(tables, "divergence").filter(pl.col("estimator") != "likelihood-ratio")
    groups = _by_unit(table)
    figure, axes = panels(len(groups), columns=4, size=(2.4, 2.6))
    for ax, group in zip(axes, groups, strict=False):
        ax.axhline(0, color="0.5", linewidth=0.6)
        for index, line in enumerate(group.sort("estimator").partition_by("estimator")):
            name = line["estimator"][0]
            x = line["order"] + 0.12 * (index - 1.5)
            colour = _ESTIMATORS.get(name, OTHER_COLOURS[2])
            marker = "o" if name.startswith("plug-in") else "s"
            points_with_intervals(
                ax, x, line, "nats", colour, marker, name.replace("-shuf", ", shuf")
            )
            if len(poor := line.with_columns(x=x).filter(reliable=False)):
                ax.plot(poor["x"], poor["nats"], "ko", ms=8, mfc="none", label="counts too sparse")
        orders = group["order"].unique().sort()
        ax.set(title=_title(group), xlabel="Order k", ylabel="Divergence, nats")
        ax.set(xticks=orders, xlim=(orders[0] - 0.5, orders[-1] + 0.5))
    shared_legend(figure, columns=5)
    kept = ("corpus", "unit", "estimator", "order", "nats", "ci_low", "ci_high", "reliable")
    return Plot(figure, table.select(kept))


def calibration(tables: Tables) -> Plot:
    known = on_text(tables, "divergence", text=False).filter(pl.col("truth").is_finite())
    table = known.filter(pl.col("estimator").is_in(list(_ESTIMATORS)))
    errors = table.with_columns(pl.col("nats", "ci_low", "ci_high") - pl.col("truth"))
    figure, (left, right) = panels(2, size=(3.6, 3.0))
    left.axline((0, 0), slope=1, color="0.5", linewidth=0.6)
    right.axhline(0, color="0.5", linewidth=0.6)
    width = 0.02 * (max(table["truth"], default=0) or 1)
    for index, (name, colour) in enumerate(_ESTIMATORS.items()):
        rows, error = table.filter(estimator=name), errors.filter(estimator=name)
        points_with_intervals(left, rows["truth"], rows, "nats", colour, MARKERS[index], name)
        x = error["truth"] + (index - 1) * width
        points_with_intervals(right, x, error, "nats", colour, MARKERS[index])
    left.set(xlabel="True value, nats", ylabel="Estimate, nats")
    right.set(xlabel="True value, nats (spread apart)", ylabel="Estimate minus truth, nats")
    shared_legend(figure)
    kept = ("corpus", "estimator", "order", "truth", "nats", "ci_low", "ci_high")
    return Plot(figure, table.select(kept))


def fixed_entropy(tables: Tables) -> Plot:
    ratios = tables["divergence"].filter(estimator="likelihood-ratio")
    table = join_cells(fixed_entropy_floors(tables), ratios)
    estimate = ("nats", "ci_low", "ci_high")
    ratio = {name: f"{name}_ratio" for name in estimate}
    table = table.rename({f"{name}_right": ratio[name] for name in estimate})
    numbers = ("entropy_rate", "divergence", "excess", *estimate, *ratio.values())
    table = table.select(*CELL, *numbers, *swept(table))
    label = labels_of(table, [key for key in learner_keys(table) if key != "pairing"])
    models = table.with_columns(model=label).partition_by("model")
    figure, (left, right) = panels(2, size=(3.6, 3.0))
    for rows, colour in zip(models, OTHER_COLOURS * len(models), strict=False):
        name = f"trained model ({rows['model'][0]})"
        points_with_intervals(left, rows["divergence"], rows, "nats", colour, "o", name)
        perfect = rows["nats"] - rows["excess"]
        left.plot(rows["divergence"], perfect, "k+", label="perfect model, same text")
        points_with_intervals(right, rows["divergence"], rows.select(**ratio), "nats", colour)
        left.axhline(rows["entropy_rate"][0], color="0.5", linestyle=":", label="entropy rate h")
    right.axline((0, 0), slope=1, color="0.5", linewidth=0.6)
    left.set(xlabel="True divergence A, nats", ylabel="Test loss, nats per symbol")
    right.set(xlabel="True divergence A, nats", ylabel="Recovered divergence, nats")
    shared_legend(figure, columns=3)
    return Plot(figure, table)
