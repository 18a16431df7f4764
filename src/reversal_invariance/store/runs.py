"""Finished runs. Each is a folder that is named by its identity, and never changes."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reversal_invariance.errors import DamagedError, StudyError
from reversal_invariance.store.digest import key_of, sha256_of
from reversal_invariance.store.files import Record, read_record, room_for, write_record
from reversal_invariance.store.paths import Store
from reversal_invariance.store.requests import MANIFEST, RunRequest, WindowsRequest

RECORD = "run.json"
# Beside the checkpoints of an unfinished run.
START = "start.json"


class StoredRun:
    """The weights that one job trained, with their tokenizers and a record of how."""

    def __init__(self, folder: Path, name: str | None = None) -> None:
        """`name` is the one that its identity must give, by default that of the folder."""
        self.folder, path = folder, folder / RECORD
        if not path.exists():
            raise DamagedError(path, folder, "is missing")
        try:
            self.record = read_record(path)
        except DamagedError:
            raise DamagedError(path, folder) from None
        self.name = key_of(self.record.get("identity"))
        if self.name != (folder.name if name is None else name or self.name):
            raise DamagedError(path, folder, "belongs to another run")

    def has(self, name: str) -> bool:
        return name in self.record["files"]

    def file(self, name: str) -> Path:
        """Only if it is the very file that was stored with the run."""
        path = self.folder / name
        if not path.exists():
            raise DamagedError(path, self.folder, "is missing")
        if sha256_of(path) != self.record["files"][name]:
            raise DamagedError(path, self.folder, "is damaged, or belongs to another run")
        return path

    def files(self) -> list[Path]:
        return [*map(self.file, self.record["files"]), self.folder / RECORD]


@contextmanager
def storing(store: Store, record: Record) -> Iterator[Path]:
    """Yield a folder to fill, which then becomes the run in one step. The first to finish stays."""
    name = key_of(record["identity"])
    draft = store.checkpoints / name / f"finished-{secrets.token_hex(4)}"
    with room_for(store.runs / name):
        draft.mkdir(parents=True)
        yield draft
        files = {file.name: sha256_of(file) for file in sorted(draft.iterdir())}
        write_record(draft / RECORD, record | {"files": files})
        store.runs.mkdir(exist_ok=True)
        if not (store.runs / name).exists():
            draft.rename(store.runs / name)
    shutil.rmtree(store.checkpoints / name, ignore_errors=True)


def write_receipt(store: Store, request: RunRequest, identity: Record) -> None:
    seed = identity["seed"]
    receipt = {"request": [request.key, seed], "run": key_of(identity)}
    write_record(Path(store.receipt(request, seed)), receipt | {"windows": identity["windows"]})


def windows_digest(store: Store, windows: WindowsRequest | None) -> str | None:
    """None until they are cut."""
    if windows is None or not (path := store.file(windows, MANIFEST)).exists():
        return None
    return str(read_record(path)["digest"])


def run_named_by(store: Store, request: RunRequest, seed: int, windows: str | None) -> str | None:
    """The run that answers a request, if its receipt is sound and the run is still there."""
    try:
        receipt = read_record(Path(store.receipt(request, seed)))
    except (FileNotFoundError, StudyError):
        return None
    if receipt.get("request") != [request.key, seed]:
        return None
    name = key_of(request.identity(windows or receipt["windows"], seed))
    return name if receipt["run"] == name and (store.runs / name).exists() else None


def find_run(store: Store, request: RunRequest, seed: int) -> StoredRun:
    name = run_named_by(store, request, seed, windows_digest(store, request.windows))
    if name is None:
        raise DamagedError(Path(store.receipt(request, seed)), fault="names no stored run")
    return StoredRun(store.runs / name)
