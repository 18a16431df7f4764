"""Tells the cells of a table apart, whatever axes the study has."""

from collections.abc import Iterable, Sequence
from typing import Literal

import polars as pl

from reversal_invariance.columns import CELL, cell_keys, is_axis
from reversal_invariance.storage import Record

# Their values are names that speak for themselves.
_NAMES = ("corpus", "pairing", "size", "positions", "segmentation")


def keys_of(table: pl.DataFrame, without: Iterable[str] = ()) -> list[str]:
    return [key for key in cell_keys(table.columns) if key not in without]


def identity_of(row: Record, keys: Iterable[str]) -> tuple[object, ...]:
    """To look a cell up by."""
    return tuple(row.get(key) for key in keys)


def tokenizer_keys(table: pl.DataFrame) -> list[str]:
    """In tables of tokenizers `vocab_size` is a result, and `vocab_asked` the setting."""
    asked = ["vocab_asked"] if "vocab_asked" in table.columns else []
    return keys_of(table, without=["vocab_size"]) + asked


def join_cells(
    left: pl.DataFrame,
    right: pl.DataFrame,
    also: Sequence[str] = (),
    how: Literal["inner", "left", "semi"] = "inner",
    without: Iterable[str] = (),
) -> pl.DataFrame:
    """On the cell, in which a setting that does not apply is empty on both sides."""
    keys = [key for key in keys_of(left, without) if key in right.columns]
    types = pl.concat([left[:0, keys], right[:0, keys]], how="vertical_relaxed").schema
    left, right = (side.cast(types) for side in (left, right))
    return left.join(right, [*keys, *also], how, nulls_equal=True, maintain_order="left")


def _varies(table: pl.DataFrame, key: str) -> bool:
    """Only under `settings` can an empty value be a choice. Elsewhere it does not apply."""
    rows = table if is_axis(key) else table.drop_nulls(key)
    return rows.n_unique(["corpus", key]) > rows.n_unique("corpus")


def swept(table: pl.DataFrame, keys: Iterable[str] | None = None) -> list[str]:
    """The settings that take several values on one corpus, beyond the five that all cells name."""
    further = [key for key in keys or keys_of(table) if key not in CELL and key in table.columns]
    return [key for key in further if _varies(table, key)]


def setting_name(key: str) -> str:
    return key.removeprefix("training.")


def value_text(value: object) -> str:
    if value is None:
        return "not set"
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def describe(row: Record, keys: Iterable[str]) -> str:
    """Such as `sotu, tiny, context 64, steps 400`."""
    return (
        ", ".join(
            row[key] if key in _NAMES else f"{setting_name(key)} {value_text(row[key])}"
            for key in keys
            if row[key] is not None
        )
        or "not set"
    )


def labels_of(table: pl.DataFrame, keys: Sequence[str] | None = None) -> pl.Series:
    """Names each row by those of `keys` that vary in the table, or else by the first."""
    keys = keys or keys_of(table)
    further = swept(table, keys)
    varying = [key for key in keys if key in further or (key in CELL and table[key].n_unique() > 1)]
    shown = varying or keys[:1]
    return pl.Series(
        "label", [describe(r, shown) for r in table.select(shown).to_dicts()], pl.String
    )


def contrast_labels(contrasts: pl.DataFrame) -> pl.Series:
    """Such as `sotu, tiny: steps 200 → 800`."""
    keys = [key for key in CELL if contrasts[key].n_unique() > 1] + swept(contrasts)
    labels = []
    for row in contrasts.to_dicts():
        varied = "corpus" if row["setting"] == "surrogate" else row["setting"]
        name = "" if varied in _NAMES else f"{setting_name(varied)} "
        shared = [key for key in keys if key != varied and row[key] is not None]
        place = f"{describe(row, shared)}: " if shared else ""
        labels.append(f"{place}{name}{row['from']} → {row['to']}")
    return pl.Series("label", labels, pl.String)
