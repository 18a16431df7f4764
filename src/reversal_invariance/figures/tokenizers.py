"""Figures of how far paired tokenizers mirror each other."""

import polars as pl
import seaborn as sns
from matplotlib.container import BarContainer

from reversal_invariance.analysis.tables import Tables
from reversal_invariance.figures.style import Plot, palette, panels, shared_legend

_MEASURES = {
    "vocab_overlap": "vocabulary mirrored",
    "tokens_stable": "tokens stable",
    "documents_stable": "documents stable",
}


def stability(tables: Tables) -> Plot:
    numbers = tables["tokenizers"].select("corpus", "pairing", *_MEASURES)
    shares = numbers.rename(_MEASURES).unpivot(index=["corpus", "pairing"])
    corpora = shares.partition_by("corpus")
    figure, axes = panels(len(corpora), columns=2, size=(5.2, 2.8))
    for ax, corpus in zip(axes, corpora, strict=True):
        sns.barplot(
            corpus.with_columns(percent=100 * pl.col("value")).to_pandas(),
            x="pairing",
            y="percent",
            hue="variable",
            palette=palette(list(_MEASURES.values())),
            ax=ax,
        )
        for bars in ax.containers:
            if isinstance(bars, BarContainer):
                ax.bar_label(bars, fmt="%.1f", fontsize=7, padding=1)
        ax.set(title=corpus["corpus"][0], xlabel="Tokenizer pairing", ylabel="Share, %")
        ax.set_ylim(0, 108)
    shared_legend(figure)
    return Plot(figure, numbers)
