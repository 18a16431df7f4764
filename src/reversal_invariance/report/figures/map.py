"""The whole study on one page: the gap by corpus, by setting and by range, in each segmentation."""

from typing import Any

import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator

from reversal_invariance.columns import CELL, is_axis
from reversal_invariance.measurement.effects import DIRECTION, effect_of
from reversal_invariance.report.figures.style import (
    DIRECTION_COLOURS,
    MARKERS,
    OTHER_COLOURS,
    Plot,
    footnote,
    note_on_effects,
    wrapped,
    zero_and_margin,
)
from reversal_invariance.store.files import Record
from reversal_invariance.tokenization.settings import SEGMENTATIONS
from reversal_invariance.verdicts.cells import join_cells, keys_of, phrase, swept, with_first_values
from reversal_invariance.verdicts.rules import DIRECTION_VERDICTS, SIGN_VERDICTS
from reversal_invariance.verdicts.tables import Tables, on_text

_LOOKS: dict[str, Record] = {
    name: {"color": colour, "marker": marker, "markersize": 4.5, "linewidth": 1.1}
    for name, colour, marker in zip(SEGMENTATIONS, OTHER_COLOURS, MARKERS, strict=False)
}
_GAP = "Extra loss on reversed text, %"
_KEY = "The grey band is the margin."
_PLOTTED = ("gap_pct", "ci_low", "ci_high", "verdict")
_SHOWN = (*DIRECTION_VERDICTS, *SIGN_VERDICTS)
# In inches.
_ROW, _SPANS, _FRAME = 0.26, 2.3, 1.3


def _changes(cell: Record, first: Record, keys: list[str]) -> list[str]:
    """The settings in which it differs from the first cell. One that does not apply is none."""
    return [k for k in keys if cell[k] != first[k] and (cell[k] is not None or is_axis(k))]


def _model_name(cell: Record, cells: pl.DataFrame) -> str:
    """A size goes by its family or its recipe, if no other size has that."""
    for key in ("family", "recipe"):
        if cell[key] and cells.filter(pl.col(key) == cell[key])["size"].n_unique() == 1:
            return phrase(cell, key)
    return phrase(cell, "size") + _weights(cell)


def _weights(cell: Record) -> str:
    return f" ({cell['parameters'] / 1e6:.2g} M weights)" if cell["parameters"] else ""


def _placed(cells: pl.DataFrame, first: Record) -> pl.DataFrame:
    """Each cell with its `panel`, its `row` there, and the `block` of like rows that this is in."""
    keys = keys_of(cells, without=["segmentation"])
    places = []
    rows: dict[object, str] = {}
    for cell in cells.to_dicts():
        changed = _changes(cell, first, keys)
        if changed in ([], ["corpus"]):
            places.append({"panel": "corpus", "row": cell["corpus"], "block": "corpus"})
        else:
            names = (_model_name(cell, cells) if k == "size" else phrase(cell, k) for k in changed)
            # A row's segmentations may differ in weights, so its first cell names it.
            row = rows.setdefault(tuple((key, cell[key]) for key in changed), ", ".join(names))
            places.append({"panel": "setting", "row": row, "block": changed[0]})
    return cells.hstack(pl.DataFrame(places))


def _draw_rows(ax: Axes, cells: pl.DataFrame, margin: float) -> None:
    rows = cells.partition_by("row")
    ax.axvspan(-margin, margin, color="0.92", zorder=0)
    ax.axvline(0, color="0.5", linewidth=0.6)
    for y, row in enumerate(rows):
        if y and row["block"][0] != rows[y - 1]["block"][0]:
            ax.axhline(y - 0.5, color="0.8", linewidth=0.5)
        for index, cell in enumerate(row.drop_nulls("gap_pct").to_dicts()):
            look, height = _LOOKS[cell["segmentation"]], y + 0.2 * (index - (len(row) - 1) / 2)
            if cell["ci_low"] is not None:
                ax.hlines(height, cell["ci_low"], cell["ci_high"], look["color"], linewidth=1.1)
            face = look["color"] if cell["verdict"] in _SHOWN else "white"
            ax.plot(cell["gap_pct"], height, markerfacecolor=face, **look)
    ax.set_yticks(range(len(rows)), [wrapped(row["row"][0], 36) for row in rows])
    ax.set(ylim=(len(rows) - 0.5, -1.3), xlabel=_GAP)
    ax.tick_params("y", length=0)
    ax.grid(axis="y", color="0.88", linewidth=0.5, linestyle=":")
    if any(effect_of(cell) != DIRECTION for cell in cells.to_dicts()):
        return
    for x, side, text in ((0.01, "left", "← reversed easier"), (0.99, "right", "forward easier →")):
        colour = DIRECTION_COLOURS["forward" if side == "right" else "reversed"]
        place: Record = {"ha": side, "va": "center", "transform": ax.get_yaxis_transform()}
        ax.text(x, -0.9, text, color=colour, fontsize=7.5, **place)


def _draw_spans(ax: Axes, spans: pl.DataFrame, margin: float) -> None:
    zero_and_margin(ax, margin)
    for line in spans.partition_by("segmentation"):
        look = _LOOKS[line["segmentation"][0]]
        size, gap, low, high = (line[name].to_numpy() for name in ("bytes", *_PLOTTED[:3]))
        ax.fill_between(size, low, high, color=look["color"], alpha=0.1, linewidth=0)
        ax.plot(size, gap, **look)
    ax.set(xscale="log", xlabel="Length of a span, bytes", ylabel="Gap, %")
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
    ax.xaxis.set_major_formatter("{x:g}")
    ax.xaxis.set_minor_formatter("")


def _frame(corpora: int, settings: int) -> tuple[Figure, dict[str, Axes]]:
    heights = [_ROW * (corpora + 1), _SPANS]
    size = (9.0 if settings else 5.6, _FRAME + max(sum(heights), _ROW * (settings + 1)))
    figure, beside = Figure(size, layout="constrained"), ["setting"] if settings else []
    mosaic: list[Any] = [["corpus", *beside], ["span", *beside]]
    axes = figure.subplot_mosaic(mosaic, height_ratios=heights)
    if settings:
        axes["setting"].sharex(axes["corpus"])
    return figure, axes


def _usual(first: Record, further: list[str]) -> str:
    keys = [key for key in ("recipe", *CELL, *further) if key not in ("corpus", "segmentation")]
    return ", ".join(
        phrase(first, key) + (_weights(first) if key == "size" else "")
        for key in keys
        if first[key] is not None
    )


def whole_study(tables: Tables) -> Plot:
    gaps = on_text(tables, "gaps").drop_nulls("segmentation")
    if gaps.is_empty():
        return Plot(Figure(), gaps)
    runs = tables["runs"]
    gaps = join_cells(gaps, runs.group_by(keys_of(runs)).agg(pl.max("parameters")), how="left")
    built_in = [key for key in keys_of(gaps) if not is_axis(key)]
    first = with_first_values(gaps, built_in).row(0, named=True)
    cells = _placed(gaps, first)
    by_corpus, by_setting = (cells.filter(panel=name) for name in ("corpus", "setting"))
    spans = join_cells(tables["spans"], by_corpus.filter(corpus=first["corpus"]), how="semi")
    spans = spans.drop_nulls("gap_pct").with_columns(panel=pl.lit("span"))

    figure, axes = _frame(by_corpus["row"].n_unique(), by_setting["row"].n_unique())
    _draw_rows(axes["corpus"], by_corpus, first["margin_pct"])
    _draw_spans(axes["span"], spans, first["margin_pct"])
    titles = {"corpus": "By corpus", "span": f"By range, on {first['corpus']}"}
    if len(by_setting):
        _draw_rows(axes["setting"], by_setting, first["margin_pct"])
        titles["setting"] = f"By what is changed, from {first['corpus']} in (a)"
    for letter, (name, title) in zip("abc", titles.items(), strict=False):
        axes[name].set_title(f"({letter}) {title}", loc="left", fontweight="bold")
    used = [name for name in _LOOKS if name in cells["segmentation"]]
    keys = {name: Line2D([], [], **_LOOKS[name]) for name in used}
    keys["no gap shown"] = Line2D([], [], color="0.3", marker="o", mfc="white", ls="", ms=4.5)
    figure.legend(keys.values(), keys, loc="outside upper center", ncols=5, frameon=False)
    usual = f"Unless a row says otherwise: {_usual(first, swept(gaps))}."
    footnote(figure, f"{_KEY} {usual} {note_on_effects(cells)}")
    numbers = [
        rows.select("panel", *keys_of(rows), *_PLOTTED, "seeds", *further)
        for rows, further in ((cells, ()), (spans, ("length", "bytes")))
    ]
    return Plot(figure, pl.concat(numbers, how="diagonal_relaxed"))
