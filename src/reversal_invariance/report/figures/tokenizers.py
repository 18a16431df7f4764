"""Figures of how far paired tokenizers mirror each other."""

import itertools

import polars as pl
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from reversal_invariance.report.figures.style import (
    FEW_CORPORA,
    MARKERS,
    Plot,
    log_ticks,
    palette,
    panels,
    shared_legend,
    wrapped,
)
from reversal_invariance.store.files import Record
from reversal_invariance.verdicts.cells import labels_of, swept, tokenizer_keys
from reversal_invariance.verdicts.tables import Tables

_MEASURES = {
    "vocab_overlap": "Vocabulary mirrored, %",
    "tokens_stable": "Tokens stable, %",
    "documents_stable": "Documents stable, %",
}
# Up to this many rows are tall enough to print each point's value.
_FEW_TEXTS = 6


def _percent(share: float) -> str:
    """Only none and all are rounded to 0 and 100."""
    if share in (0, 1):
        return f"{100 * share:.0f}"
    text = f"{100 * share:.1f}"
    return {"0.0": "<0.1", "100.0": ">99.9"}.get(text, text)


def _print_share(ax: Axes, share: float, y: float, on_the_left: bool = False) -> None:
    shift, side = (-5, "right") if on_the_left else (5, "left")
    look: Record = {"textcoords": "offset points", "ha": side, "va": "center", "fontsize": 7}
    ax.annotate(_percent(share), (100 * share, y), (shift, 0), **look)


def _rows_of_texts(table: pl.DataFrame, count: int) -> tuple[Figure, list[Axes], pl.DataFrame]:
    """Panels with a row for each corpus and tokenizer setting, and the table with each `y`."""
    labels = labels_of(table, ["corpus", *swept(table, tokenizer_keys(table))])
    places = {name: y for y, name in enumerate(labels.unique(maintain_order=True))}
    pitch = 0.55 if len(places) <= _FEW_TEXTS else 0.21
    figure, axes = panels(count, 4, size=(2.9, 0.9 + pitch * len(places)), share_y=True)
    axes[0].set_yticks(range(len(places)), [wrapped(name, 60) for name in places])
    axes[0].set(ylim=(max(len(places), 1) - 0.5, -0.5))
    return figure, axes, table.with_columns(y=pl.Series([places[name] for name in labels]))


def stability(tables: Tables) -> Plot:
    table = tables["tokenizers"]
    figure, axes, placed = _rows_of_texts(table, len(_MEASURES))
    colours = palette(table["pairing"].unique(maintain_order=True).to_list())
    for ax, (measure, label) in zip(axes, _MEASURES.items(), strict=True):
        for index, (name, colour) in enumerate(colours.items()):
            rows = placed.filter(pairing=name)
            y = rows["y"] + 0.22 * (index - (len(colours) - 1) / 2)
            shares = 100 * rows[measure].to_numpy()
            ax.plot(shares, y, MARKERS[index], color=colour, markersize=4, label=name)
            if placed["y"].n_unique() <= _FEW_TEXTS:
                for share, height in rows.select(measure, y).drop_nulls().rows():
                    _print_share(ax, share, height, on_the_left=share > 0.5)
        ax.set(xlabel=label, xlim=(-4, 104))
        ax.grid(axis="y", color="0.9")
    shared_legend(figure)
    further = swept(table, tokenizer_keys(table))
    return Plot(figure, table.select("corpus", "pairing", *_MEASURES, *further))


def convergence(tables: Tables) -> Plot:
    measures = {
        "vocab_overlap": "Vocabulary mirrored, %",
        "tokens_stable": "Tokens stable, %",
        "lines_stable": "Lines stable, %",
    }
    numbers = tables["convergence"].select(
        "corpus", "pairing", "vocab_asked", "training_bytes", *measures
    )
    corpora = numbers.with_columns(
        pl.col(*measures) * 100,
        megabytes=pl.col("training_bytes") / 1e6,
        vocabulary=pl.format("vocabulary {}", "vocab_asked"),
    )
    colours = palette(numbers["pairing"].unique(maintain_order=True).to_list())
    groups = corpora.partition_by("corpus")
    columns = len(measures)
    if len(groups) > FEW_CORPORA:
        measures, columns = {"tokens_stable": measures["tokens_stable"]}, 4
    figure, axes = panels(len(groups) * len(measures), columns, (2.7, 2.2), share_y=True)
    for ax, (corpus, measure) in zip(axes, itertools.product(groups, measures), strict=False):
        sns.lineplot(
            corpus.to_pandas(),
            x="megabytes",
            y=measure,
            hue="pairing",
            style="vocabulary",
            markers=True,
            palette=colours,
            estimator=None,
            ax=ax,
        )
        ax.set(title=corpus["corpus"][0], xlabel="Training text, MB", ylabel=measures[measure])
        ax.set_ylim(-4, 104)
        log_ticks(ax, corpus["megabytes"])
        ax.yaxis.label.set_visible(True)
    shared_legend(figure, columns=6, without=("pairing", "vocabulary"))
    return Plot(figure, numbers)


def causes(tables: Tables) -> Plot:
    """A pairing that never breaks Eq. 3 gets no panel, unless it is the only one."""
    table = tables["violations"]
    broken = table.filter(pl.col("share").sum().over("pairing") > 0)
    drawn = broken if len(broken) else table
    figure, axes, placed = _rows_of_texts(drawn, drawn["pairing"].n_unique())
    colours = palette(table["cause"].unique(maintain_order=True).to_list())
    placed = placed.with_columns(percent=100 * pl.col("share").fill_null(0))
    placed = placed.with_columns(end=pl.col("percent").cum_sum().over("pairing", "y"))
    for ax, pairing in zip(axes, placed.partition_by("pairing"), strict=False):
        for rows in pairing.partition_by("cause"):
            name, start = rows["cause"][0], rows["end"] - rows["percent"]
            ax.barh(rows["y"], rows["percent"], left=start, color=colours[name], label=name, lw=0)
        for y, share in pairing.group_by("y", maintain_order=True).agg(pl.sum("share")).rows():
            _print_share(ax, share, y)
        ax.set(title=pairing["pairing"][0], xlabel="Unstable tokens, %", xlim=(0, 112))
    shared_legend(figure, columns=3)
    further = swept(table, tokenizer_keys(table))
    return Plot(figure, table.select("corpus", "pairing", "cause", "share", *further))
