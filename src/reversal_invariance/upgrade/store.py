"""Brings a store of release 0.2.0 to the current layout. Every step can be done again."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from reversal_invariance.errors import StudyError
from reversal_invariance.store.digest import sha256_of
from reversal_invariance.store.files import read_record
from reversal_invariance.store.folder import CHECKSUMS, Store
from reversal_invariance.store.request import Request
from reversal_invariance.tokenization.requests import TOKENIZER_FILES
from reversal_invariance.training.requests import TaskRequest
from reversal_invariance.upgrade.checksums import values_in, write_checksums
from reversal_invariance.upgrade.detection import FORMER_FOLDERS
from reversal_invariance.upgrade.weights import remove_if_stored


@dataclass(frozen=True)
class _Task(Request):
    """A `TaskRequest` of which only the key is known."""

    FOLDER = TaskRequest.FOLDER
    name: str

    @property
    def key(self) -> str:
        return self.name


def _remove_empty_folders(top: Path) -> None:
    for folder in sorted(top.glob("**/"), reverse=True):
        with suppress(OSError):
            folder.rmdir()


def clear_half_made(store: Store) -> None:
    """A value is now there if its folder is. That release made the folder first."""
    for scratch in list(store.root.glob("**/.*.partial")):
        scratch.unlink()
    for draft in list(store.checkpoints.glob("*/finished-*")):
        shutil.rmtree(draft)
    for folder, names in values_in(store):
        needed = names if names == TOKENIZER_FILES else names[-1:]
        is_whole = (folder / CHECKSUMS).exists() or all((folder / n).exists() for n in needed)
        # A run appeared whole, so one that lacks its record is damaged.
        if not is_whole and folder.parent != store.runs:
            shutil.rmtree(folder)
    _remove_empty_folders(store.root)


def add_checksums(store: Store, again: bool) -> Iterator[str]:
    """With `again`, also to values that have them: older files may have been copied over those."""
    for folder, names in values_in(store):
        if again or not (folder / CHECKSUMS).exists():
            for file in write_checksums(store, folder, names):
                yield (
                    f"Caution: {file} is not the file that was stored, and will not be read. "
                    f"Restore it from a copy and upgrade again, or delete {folder}, which the next "
                    "run makes anew. What was made from the file since it changed is wrong too."
                )


def store_tasks(store: Store) -> None:
    """A generated task's receipt had the digest of its windows. A run on text has tokenizers."""
    for file in sorted(store.root.glob("receipts/task/*/*/receipt.json")):
        with suppress(StudyError, KeyError):  # Then the task is generated once more.
            receipt = read_record(file)
            key, seed = receipt["request"]
            if not (store.runs / receipt["run"] / TOKENIZER_FILES[0]).exists():
                store.write_rows(_Task(key), {"windows": receipt["windows"]}, seed)


def move_checkpoints(store: Store) -> None:
    for file in sorted(store.root.glob("trunks/*/*")):
        path = store.shared_checkpoints / file.parent.name / file.name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            file.rename(path)
    for start in sorted(store.checkpoints.glob("*/start.json")):
        with suppress(StudyError):  # Training names a damaged one.
            if "former_jobs" in read_record(start):
                from reversal_invariance.upgrade.checkpoints import rekey_carried  # Loads torch.

                rekey_carried(start.parent)


def _inode_of(file: Path) -> tuple[int, int]:
    status = file.lstat()
    return status.st_dev, status.st_ino


def _visible_files(store: Store, name: str) -> list[Path]:
    """In the study's folder of that name, and in those that were set aside."""
    study = store.root.parent
    folders = [study / name, *study.glob(f"earlier/*/{name}")]
    return [file for folder in folders for file in folder.rglob("*") if file.is_file()]


def remove_copies(store: Store) -> None:
    """Weights that the store has too, and hard links to any of its files."""
    runs: dict[str, Path] = {}
    for run in store.runs.glob("*/"):
        with suppress(StudyError):
            runs |= dict.fromkeys(store.checksums(run).values(), run)
    for file in _visible_files(store, "runs"):
        if file.suffix == ".safetensors" and (stored := runs.get(sha256_of(file))):
            remove_if_stored(store, file, stored)
    inodes = {_inode_of(file) for file in store.root.rglob("*")}
    for name in ("corpora", "windows", "runs", "tuning", "experiments"):
        for file in _visible_files(store, name):
            if file.lstat().st_nlink > 1 and _inode_of(file) in inodes:
                file.unlink()


def remove_former_folders(store: Store) -> None:
    for folder in (store.root / name for name in FORMER_FOLDERS):
        if folder.exists():
            shutil.rmtree(folder)
