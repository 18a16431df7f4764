"""A finished study's tables, tokenizers and models."""

import json
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import polars as pl
from tokenizers import Tokenizer

from reversal_invariance.analysis.tables import read_tables
from reversal_invariance.corpus.settings import DIRECTIONS
from reversal_invariance.layout import CELL, TABLES, Layout
from reversal_invariance.storage import Record, check_format, read_record
from reversal_invariance.tokenization.pair import Pair

if TYPE_CHECKING:
    from reversal_invariance.api.model import Model

_RUN = (*CELL, "seed", "direction")


class Tokenizers(NamedTuple):
    """The paper's τ, τ_T and π."""

    forward: Tokenizer
    reversed: Tokenizer
    permutation: list[int]


class Results:
    """The folder of one study, such as `results/default`."""

    def __init__(self, folder: str | PathLike[str]) -> None:
        self._folder, self._layout = Path(folder), Layout("")
        files = [file for file in self._folder.glob("tables/*.csv") if file.stem in TABLES]
        if not files:
            raise FileNotFoundError(f"{self._folder} holds no tables of a study. Run it first.")
        if (config := self._folder / "config.json").exists():
            check_format(config, json.loads(config.read_bytes()).get("version"))
        loaded = read_tables(files)
        self.tables: dict[str, pl.DataFrame] = {
            file.stem: loaded[file.stem] for file in sorted(files)
        }

    def _file(self, pattern: str, names: Record) -> Path:
        path = self._folder / Path(pattern.format_map(names)).relative_to(self._layout.root)
        if not path.exists():
            raise FileNotFoundError(f"{path} is missing. Published results hold only tables.")
        return path

    def _pair(self, names: Record, unit: str) -> tuple[Pair, list[int]]:
        files = [self._file(self._layout.tokenizer(direction), names) for direction in DIRECTIONS]
        alignment = read_record(self._file(self._layout.alignment, names))
        return Pair.load(files, unit), alignment["permutation"]

    def tokenizers(self, corpus: str, pairing: str = "exact") -> Tokenizers:
        pair, permutation = self._pair({"corpus": corpus, "pairing": pairing}, "codepoint")
        return Tokenizers(pair.forward, pair.reversed, permutation)

    def model(self, **run: Any) -> "Model":
        """The first run of `runs.csv` that has these values."""
        from reversal_invariance.api.model import Model  # Tables alone need no torch.

        if "runs" not in self.tables or self.tables["runs"].is_empty():
            raise LookupError(f"{self._folder} has no paired runs.")
        runs = self.tables["runs"]
        for key, value in run.items():
            if key not in _RUN:
                raise TypeError(f"A run has no key {key}. Use: {', '.join(_RUN)}.")
            if value not in (found := runs[key].unique(maintain_order=True).to_list()):
                raise LookupError(f"No such run has {key}={value!r}. There are: {found}.")
            runs = runs.filter(pl.col(key) == value)
        row = runs.row(0, named=True)
        weights = self._file(self._layout.weights(row["direction"]), row)
        return Model._load(weights, *self._pair(row, row["reversal"]), row)
