"""Our gaps beside those that others have published."""

from collections.abc import Sequence

import polars as pl

from reversal_invariance.measurement.effects import effect_of
from reversal_invariance.report.figures.style import (
    GAP_LABEL,
    MARKERS,
    Plot,
    log_ticks,
    palette,
    panels,
    points_with_intervals,
    wrapped,
)
from reversal_invariance.verdicts.cells import describe, join_cells, keys_of, swept
from reversal_invariance.verdicts.tables import Tables, on_text

_OURS = "this study"
_CONTEXTS = (16, 32, 64, 128, 256, 512)
# Name, source, axis, places on it, and gaps in percent.
_PUBLISHED: list[tuple[str, str, str, Sequence[float], Sequence[float]]] = [
    (
        "[1], English",
        "arXiv 2401.17505",
        "context",
        _CONTEXTS,
        (0.07, 0.18, 0.48, 0.84, 0.90, 1.02),
    ),
    ("[1], French", "arXiv 2401.17505", "context", _CONTEXTS, (0.40, 0.82, 1.21, 1.94, 2.65, 2.92)),
    ("[2]", "arXiv 2505.08739", "parameters", (124e6, 355e6, 774e6), (0.29, 0.75, 1.24)),
    ("[3], DCLM", "arXiv 2502.18435", "parameters", (2e9,), (2.10,)),
    ("[3], FineWeb-Edu", "arXiv 2502.18435", "parameters", (2e9, 8e9), (2.17, 2.44)),
]
_NOTES = (
    "[1] Papadopoulos, Wenger and Hongler, arXiv 2401.17505: CC-100, reversed by token, vocabulary "
    "of 50,257. Read off their figure.",
    "[2] Luo et al., arXiv 2505.08739: GPT-2, three seeds. Computed from their released losses.",
    "[3] Zhang et al., arXiv 2502.18435: training loss over 350 billion tokens.",
    "All three reverse one tokenizer's tokens, which adds the side effect to the direction effect.",
)


def _ours(tables: Tables) -> pl.DataFrame:
    """The first cell on text, with those that differ from it in context or in size alone."""
    runs = tables["runs"]
    scale = runs.group_by(keys_of(runs)).agg(pl.col("parameters", "tokens_seen").max())
    cells = join_cells(on_text(tables, "gaps"), scale)
    parts = []
    for axis, varied in (("context", "context"), ("parameters", "size")):
        fixed = [*keys_of(cells, without=[varied]), "recipe"]
        same = [pl.col(key).eq_missing(pl.col(key).first()) for key in fixed]
        labels = {"series": pl.lit(_OURS), "axis": pl.lit(axis), "x": pl.col(axis).cast(float)}
        parts.append(cells.filter(same).with_columns(**labels).sort("x"))
    return pl.concat(parts)


def beside_published(tables: Tables) -> Plot:
    ours = _ours(tables)
    theirs = pl.DataFrame(
        {"series": name, "source": source, "axis": axis, "x": float(x), "gap_pct": gap}
        for name, source, axis, places, gaps in _PUBLISHED
        for x, gap in zip(places, gaps, strict=True)
    )
    kept = ours.select("series", "axis", "x", "gap_pct", "ci_low", "ci_high")
    numbers = pl.concat([kept, theirs], how="diagonal")
    colours = palette([name for name, *_ in _PUBLISHED]) | {_OURS: (0, 0, 0)}
    figure, axes = panels(2, size=(4.0, 3.5), share_y=True)
    for ax, axis in zip(axes, ("context", "parameters"), strict=True):
        ax.axhline(0, color="0.5", linewidth=0.6)
        for line, marker in zip(
            numbers.filter(axis=axis).partition_by("series"), MARKERS, strict=False
        ):
            name = line["series"][0]
            points_with_intervals(ax, line["x"], line, "gap_pct", colours[name], f"{marker}-", name)
        ax.legend(frameon=False, loc="upper left")
    log_ticks(axes[0], numbers.filter(axis="context")["x"])
    axes[0].set(xlabel="Context, tokens", ylabel=GAP_LABEL)
    axes[1].set(xlabel="Parameters", xscale="log")
    notes = list(_NOTES)
    for first in ours.head(1).to_dicts():
        kind = f"{first['positions']} positions" if first["positions"] else first["family"]
        notes.append(
            f"This study: {effect_of(first)} on {first['corpus']}, reversed by "
            f"{first['reversal']}, {kind}, "
            f"up to {max(ours['parameters']):,} parameters and "
            f"{max(ours['tokens_seen']):,} training tokens."
        )
        if further := swept(tables["gaps"]):
            shown = describe(first, further)
            notes.append(wrapped(f"Of the settings that it sweeps, only the first: {shown}.", 130))
    notes.append("Text, tokenizers and scale all differ, so compare signs and trends, not values.")
    figure.supxlabel("\n".join(notes), x=0.01, ha="left", fontsize=7)
    return Plot(figure, numbers)
