"""A finished study's tables, tokenizers and models."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import polars as pl
from tokenizers import Tokenizer

from reversal_invariance.analysis.cells import keys_of
from reversal_invariance.analysis.register import TABLES
from reversal_invariance.analysis.tables import read_table
from reversal_invariance.errors import DamagedError, StudyError
from reversal_invariance.layout import Layout
from reversal_invariance.storage import Record, read_record
from reversal_invariance.store.paths import Store
from reversal_invariance.store.requests import MANIFEST, TokenizerRequest
from reversal_invariance.store.runs import StoredRun
from reversal_invariance.study.outline import outlines_in
from reversal_invariance.tokenization.alignment import load_aligned

if TYPE_CHECKING:
    from reversal_invariance.api.model import Model


class Tokenizers(NamedTuple):
    """The paper's τ, τ_T and π."""

    forward: Tokenizer
    reversed: Tokenizer
    permutation: list[int]


def _existing(path: Path) -> Path:
    if not path.exists():
        raise FileNotFoundError(
            f"{path} is missing. Published results hold only tables, and parts no weights."
        )
    return path


class Results:
    """The folder of one study, such as `results/default`."""

    def __init__(self, folder: str | PathLike[str]) -> None:
        folder = Path(folder)
        self._paths = Layout(str(folder))
        # Results that were set aside still have their runs in the study's store.
        is_earlier = (
            folder.parent.name == self._paths.earlier.name and not Store(folder).marker.exists()
        )
        self._store = Store(folder.parent.parent if is_earlier else folder)
        self._store.check_layout()
        if not is_earlier and len(outlines_in(self._store)) > 1:
            raise StudyError(
                f"{folder} was merged from studies with different configs. Run the workflow on "
                "it, so that its tables are of one."
            )
        files = sorted(file for file in folder.glob("tables/*.csv") if file.stem in TABLES)
        if not files:
            raise FileNotFoundError(f"{folder} holds no tables of a study. Run it first.")
        self.tables: dict[str, pl.DataFrame] = {file.stem: read_table(file) for file in files}

    def _row(self, run: Record) -> Record:
        if "runs" not in self.tables or self.tables["runs"].is_empty():
            raise LookupError(f"{self._paths.root} has no paired runs.")
        runs = self.tables["runs"]
        keys = [*keys_of(runs), "seed", "direction", *({"family"} & set(runs.columns))]
        for key, value in run.items():
            if key not in keys:
                raise TypeError(f"A run has no key {key}. Use: {', '.join(keys)}.")
            if value not in (found := runs[key].unique(maintain_order=True).to_list()):
                raise LookupError(f"No such run has {key}={value!r}. There are: {found}.")
            runs = runs.filter(pl.col(key).eq_missing(value))
        return runs.row(0, named=True)

    def _shown_tokenizers(self, corpus: str, pairing: str) -> list[Path]:
        return [self._paths.tokenizers(corpus, pairing) / name for name in TokenizerRequest.FILES]

    def _files(self, row: Record) -> list[Path]:
        """A run's weights, and then the tokenizers that they were trained with."""
        weights = f"{row['direction']}.safetensors"
        if "run" in row:
            stored = StoredRun(_existing(self._store.runs / row["run"]))
            return [stored.file(name) for name in (weights, *TokenizerRequest.FILES)]
        # Release 0.1.0 kept them apart, and could replace one without the other.
        files = [self._paths.cell(row) / f"seed{row['seed']}" / weights]
        files += self._shown_tokenizers(row["corpus"], row["pairing"])
        pair, found = load_aligned(list(map(_existing, files))[1:], row["reversal"])
        manifest = self._paths.windows(row["corpus"], row["pairing"], row["context"]) / MANIFEST
        if manifest.exists():
            cut = read_record(manifest)
            ours = [found.permutation.tolist(), *pair.widths.tolist()]
            if ours != [part[:-1] for part in (cut["permutation"], *cut["widths"])]:
                raise DamagedError(files[1], fault=f"is not the tokenizer of {files[0]}")
        return files

    def tokenizers(self, corpus: str, pairing: str = "exact", **run: Any) -> Tokenizers:
        """Under the study's first settings, or else those of the first run with these values."""
        files = self._shown_tokenizers(corpus, pairing)
        if run or (not files[0].exists() and self._store.marker.exists()):
            files = self._files(self._row({"corpus": corpus, "pairing": pairing} | run))[1:]
        pair, found = load_aligned(list(map(_existing, files)), "codepoint")
        return Tokenizers(pair.forward, pair.reversed, found.permutation.tolist())

    def model(self, **run: Any) -> "Model":
        """The first run of `runs.csv` that has these values."""
        from reversal_invariance.api.model import Model  # Tables alone need no torch.

        row = self._row(run)
        weights, *tokenizers = self._files(row)
        pair, found = load_aligned(tokenizers, row["reversal"])
        return Model._load(weights, pair, found.permutation.tolist(), row)
