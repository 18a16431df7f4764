"""Figures of the experiments on the reversal curse and on the order of reasoning."""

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
from reversal_invariance.verdicts.tables import Tables, without_lost_means

_QUESTIONS = {
    ("one-order", "trained"): "trained order",
    ("one-order", "other"): "other order",
    ("both-orders", "other"): "other order, facts seen in both",
}
_TREATMENTS = {
    "forward": "forward",
    "reversed": "reversed",
    "mixed": "mix",
    "entities": "mix, names\nintact",
}
_FORMATS = {
    "in-order": "steps as written",
    "reversed": "steps reversed",
    "after": "steps after the answer",
    "absent": "no steps",
}


def reversal_curse(tables: Tables) -> Plot:
    table = without_lost_means(tables, "reversal_curse").filter(
        (pl.col("reading") == "forward") | (pl.col("condition") == "reversed"),
        pl.col("measure") != "log-likelihood",
    )
    accuracy, ratio = (
        in_percent(table.filter(measure="accuracy")),
        table.filter(measure="log-ratio"),
    )
    labels = ["Exact recall, %", "Log-likelihood above\na wrong name's, nats"]
    colours = palette(list(_QUESTIONS.values()))
    figure, axes = panels(2, size=(3.8, 3.0))
    for ax, rows, label in zip(axes, (accuracy, ratio), labels, strict=True):
        for chance in rows["chance"].drop_nulls()[:1]:
            ax.axhline(chance, color="0.5", linewidth=0.8, linestyle=":", label="chance")
        for index, ((facts, order), name) in enumerate(_QUESTIONS.items()):
            line = rows.filter(facts=facts, order=order)
            x = [list(_TREATMENTS).index(c) + 0.2 * (index - 1) for c in line["condition"]]
            points_with_intervals(ax, x, line, "value", colours[name], MARKERS[index], name)
        ax.set_xticks(range(len(_TREATMENTS)), list(_TREATMENTS.values()))
        ax.set(xlabel="Training text", ylabel=label, xlim=(-0.5, len(_TREATMENTS) - 0.5))
    shared_legend(figure)
    return Plot(figure, table)


def reasoning_order(tables: Tables) -> Plot:
    table = (
        without_lost_means(tables, "reasoning_order")
        .drop_nulls("length")
        .sort("length", maintain_order=True)
    )
    tasks = in_percent(table).partition_by("task")
    colours = palette(list(_FORMATS))
    figure, axes = panels(len(tasks), size=(3.8, 3.0), share_y=True)
    for ax, rows in zip(axes, tasks, strict=False):
        for index, (condition, name) in enumerate(_FORMATS.items()):
            line = rows.filter(condition=condition)
            x, style = line["length"] + 0.06 * (index - 1.5), f"{MARKERS[index]}-"
            points_with_intervals(ax, x, line, "value", colours[condition], style, name)
        for chance in rows["chance"].drop_nulls()[:1]:
            ax.axhline(chance, color="0.5", linewidth=0.8, linestyle=":", label="chance")
        ax.set(title=rows["task"][0], xlabel="Operations in the problem", ylim=(-3, 103))
        ax.set(xticks=rows["length"].unique(), ylabel="Unseen problems solved, %")
    shared_legend(figure, columns=5)
    return Plot(figure, table)
