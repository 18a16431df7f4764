"""Figures of the paired training runs."""

import seaborn as sns

from reversal_invariance.analysis.tables import Tables
from reversal_invariance.figures.style import (
    DIRECTION_COLOURS,
    GAP_LABEL,
    Plot,
    cell_label,
    palette,
    panels,
    shared_legend,
)
from reversal_invariance.layout import CELL


def learning_curves(tables: Tables) -> Plot:
    curves = tables["curves"]
    cells = curves.with_columns(cell=cell_label(curves, list(CELL))).partition_by("cell")
    figure, axes = panels(len(cells))
    for ax, cell in zip(axes, cells, strict=True):
        sns.lineplot(
            cell.to_pandas(),
            x="step",
            y="bits_per_byte",
            hue="direction",
            style="direction",
            units="seed",
            estimator=None,
            palette=DIRECTION_COLOURS,
            linewidth=0.9,
            ax=ax,
        )
        ax.set(title=cell["cell"][0], xlabel="Step", ylabel="Bits per byte (validation)")
    shared_legend(figure)
    return Plot(figure, curves)


def gaps(tables: Tables) -> Plot:
    table = tables["gaps"]
    label = cell_label(table, ["corpus", "pairing", "context"])
    groups = table.with_columns(panel=label).partition_by("panel")
    colours = palette(table["size"].unique(maintain_order=True).to_list())
    figure, axes = panels(len(groups), size=(3.2, 3.0), share_y=True)
    for ax, group in zip(axes, groups, strict=True):
        schemes = group["positions"].unique(maintain_order=True).to_list()
        margin = group["margin_pct"][0]
        ax.axhspan(-margin, margin, color="0.92", label="equivalence margin")
        ax.axhline(0, color="0.5", linewidth=0.6)
        sizes = group.partition_by("size")
        for index, cells in enumerate(sizes):
            shift = 0.5 * ((index + 0.5) / len(sizes) - 0.5)
            x = [schemes.index(scheme) + shift for scheme in cells["positions"]]
            size = cells["size"][0]
            low, high = cells["ci_low"].to_numpy(), cells["ci_high"].to_numpy()
            ax.vlines(x, low, high, color=colours[size])
            marker = "osD^v"[list(colours).index(size) % 5]
            ax.plot(x, cells["gap_pct"].to_numpy(), marker, color=colours[size], label=size)
        ax.set_xticks(range(len(schemes)), schemes, rotation=30 if len(schemes) > 3 else 0)
        ax.set(title=group["panel"][0], xlabel="Position scheme", ylabel=GAP_LABEL)
        ax.set_xlim(-0.5, len(schemes) - 0.5)
    shared_legend(figure)
    return Plot(figure, table.select(*CELL, "gap_pct", "ci_low", "ci_high", "margin_pct"))
