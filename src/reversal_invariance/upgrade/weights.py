"""Removes weights that the store has too, and finds them again for the tables of release 0.1.0."""

from contextlib import suppress
from pathlib import Path

from reversal_invariance.errors import DamagedError, UpgradeNeededError
from reversal_invariance.store.digest import sha256_of
from reversal_invariance.store.files import Record, read_record, write_record
from reversal_invariance.store.folder import Store
from reversal_invariance.store.request import MANIFEST
from reversal_invariance.study.layout import Layout
from reversal_invariance.tokenization.alignment import load_aligned
from reversal_invariance.tokenization.requests import TOKENIZER_FILES
from reversal_invariance.training.requests import RECORD


def _note_of(file: Path) -> Path:
    """It names the stored run, which that release's tables do not."""
    return file.with_suffix(".stored.json")


def remove_if_stored(store: Store, file: Path, run: Path) -> None:
    """Only if the folder `run` of the store has the same file, undamaged."""
    if store.checksums(run).get(file.name) != sha256_of(file):
        return
    with suppress(DamagedError):
        if store.checked(run, file.name).resolve() == file.parent.resolve() / file.name:
            return  # A symbolic link has made them one file.
        if not file.with_name(RECORD).exists():
            write_record(_note_of(file), {"run": run.name})
        file.unlink()


def where_now(store: Store, file: Path) -> Path:
    """The weights that were at this path, and still are if the store could not take them."""
    if file.exists() or not _note_of(file).exists():
        return file
    run = store.runs / read_record(_note_of(file))["run"]
    return store.checked(run, file.name) if run.exists() else run


def files_of_run(store: Store, paths: Layout, row: Record) -> list[Path]:
    """For a row of that release's runs.csv: the weights, and then their tokenizers."""
    file = paths.cell(row) / f"seed{row['seed']}" / f"{row['direction']}.safetensors"
    if file.exists() and not store.marker.exists():
        raise UpgradeNeededError(paths.root)
    if (weights := where_now(store, file)) != file and weights.exists():
        return [weights, *(store.checked(weights.parent, name) for name in TOKENIZER_FILES)]
    tokenizers = [paths.tokenizers(row["corpus"], row["pairing"]) / n for n in TOKENIZER_FILES]
    manifest = paths.windows(row["corpus"], row["pairing"], row["context"]) / MANIFEST
    # That release kept them apart, and could replace one without the other.
    if all(map(Path.exists, [manifest, *tokenizers])):
        cut, (pair, found) = read_record(manifest), load_aligned(tokenizers, row["reversal"])
        ours = [found.permutation.tolist(), *pair.widths.tolist()]
        if ours != [part[:-1] for part in (cut["permutation"], *cut["widths"])]:
            raise DamagedError(tokenizers[0], fault=f"is not the tokenizer of {file}")
    return [weights, *tokenizers]
