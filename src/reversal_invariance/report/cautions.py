"""What a reader should know of each cell before trusting its gap."""

from collections.abc import Iterator

import polars as pl

from reversal_invariance.analysis.cells import join_cells, keys_of, tokenizer_keys
from reversal_invariance.analysis.tables import Tables
from reversal_invariance.corpus.cautions import Caution, cautions, grown_vocabulary
from reversal_invariance.storage import Record

_MANY_EPOCHS = 4
_FEW_TOKENS_PER_PARAMETER = 10
_UNEQUAL = 1.1


def _of_training(cell: Record) -> Iterator[Caution]:
    if cell["seeds_lost"]:
        yield Caution("diverged", "A run diverged. `status` in runs.csv says which.")
    if not cell["parameters"]:
        return
    if (ratio := cell["tokens_seen"] / cell["parameters"]) < _FEW_TOKENS_PER_PARAMETER:
        yield Caution(
            "barely trained",
            f"The models read only {ratio:.1f} tokens for each parameter. A gap can change with "
            "more training, even in sign.",
        )
    if cell["epochs"] > _MANY_EPOCHS:
        yield Caution(
            "many epochs",
            f"Training passed over the text {cell['epochs']:.1f} times, so the gap may reflect "
            "memorising.",
        )
    if (ratio := cell["parameters"] / cell["fewest_parameters"]) > _UNEQUAL:
        yield Caution(
            "larger model",
            f"Its models have {ratio:.1f} times the parameters of the smallest that are also "
            f"called {cell['size']}.",
        )
    if (ratio := cell["tokens_seen"] / cell["most_tokens"]) < 1 / _UNEQUAL:
        yield Caution(
            "fewer tokens",
            f"Its models read {ratio:.0%} of the tokens that another cell's did in as many steps.",
        )


def _of_text(cell: Record, tables: Tables) -> Iterator[Caution]:
    """A surrogate has its original's tokenizers, and often its cautions."""
    corpora, tokenizers = tables["corpora"], tables["tokenizers"]
    asked = cell | {"vocab_asked": cell["vocab_size"]}
    for row in corpora.filter(corpus=cell["corpus"]).to_dicts():
        if all(row[key] == cell.get(key) for key in keys_of(corpora)):
            yield from cautions(row)
            asked["corpus"] = row["surrogate_of"] or row["corpus"]
    grown = tokenizers.filter(pl.col("vocab_size") > pl.col("vocab_asked"), corpus=asked["corpus"])
    for row in grown.to_dicts():
        if all(row[key] == asked.get(key) for key in tokenizer_keys(tokenizers)):
            yield grown_vocabulary(row["corpus"], row["vocab_asked"], row["vocab_size"])


def with_cautions(gaps: pl.DataFrame, tables: Tables, shared: list[Caution]) -> list[Record]:
    """The rows of `gaps`, each with its `cautions`. Those that are `shared` concern them all."""
    runs = tables["runs"]
    sizes = runs.group_by(keys_of(runs)).agg(pl.max("parameters", "tokens_seen", "epochs"))
    cells = join_cells(gaps, sizes, how="left").with_columns(
        fewest_parameters=pl.min("parameters").over("size"),
        most_tokens=pl.max("tokens_seen").over("steps"),
    )
    return [
        cell | {"cautions": [*shared, *_of_training(cell), *_of_text(cell, tables)]}
        for cell in cells.to_dicts()
    ]
