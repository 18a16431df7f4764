"""The store. Each value is a folder, which appears whole, never changes, and is checked on use."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from reversal_invariance.errors import DamagedError, StudyError, UpgradeNeededError
from reversal_invariance.store.digest import key_of, sha256_of
from reversal_invariance.store.files import Record, read_record, room_for, write_record
from reversal_invariance.store.request import MANIFEST, ROWS, Request

# Of a study's folder as a whole.
LAYOUT = 3
CHECKSUMS = "checksums.json"


def state_of(path: Path) -> tuple[int, ...]:
    """An edit can keep a file's size and date, but not the time of its last change of status."""
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


@lru_cache(1024)
def _sha256_of_large(path: Path, state: tuple[int, ...]) -> str:
    return sha256_of(path)


def _sha256_of(path: Path) -> str:
    """A job reads a large file through once, however many of its runs use that."""
    state = state_of(path)
    return _sha256_of_large(path, state) if state[0] > 10_000_000 else sha256_of(path)


class Store:
    """The folder `store` of a study."""

    def __init__(self, study: str | Path) -> None:
        self.root = Path(study, "store")
        self.marker = self.root / "layout.json"
        self.runs = self.root / "runs"
        self.checkpoints = self.root / "checkpoints"
        self.shared_checkpoints = self.root / "shared-checkpoints"
        self.drafts = self.root / "drafts"
        self.boards = Path(study, "tensorboard")

    def check_layout(self) -> None:
        if not any(self.root.glob("[!.]*")):
            return
        try:
            found = read_record(self.marker).get("layout", 0) if self.marker.exists() else 0
        except DamagedError:
            # Without the file, the study would pass for one of an earlier release.
            raise StudyError(
                f"{self.marker} is damaged. Restore it from a copy, or from any study that the "
                "same release made."
            ) from None
        if found < LAYOUT:
            raise UpgradeNeededError(self.root.parent)
        if found > LAYOUT:
            raise StudyError(
                f"{self.root} has layout {found}, and this release reads up to {LAYOUT}. "
                "Use the release that wrote it."
            )

    def has(self, request: Request, seed: int | None = None) -> bool:
        folder = request.folder_in(self, seed)
        return folder is not None and folder.exists()

    def folder(self, request: Request, seed: int | None = None) -> Path:
        if folder := request.folder_in(self, seed):
            return folder
        raise StudyError(f"{self.root} lacks {request.label}. Run the workflow again.")

    def _damaged(self, path: Path, fault: str) -> DamagedError:
        is_run = path.parent.parent == self.runs
        advice = "Name the target `train`, since the tables need only scores." if is_run else ""
        return DamagedError(path, path.parent, fault, advice)

    def checksums(self, folder: Path) -> dict[str, str]:
        """The SHA-256 of each file of a value, as it was stored."""
        path = folder / CHECKSUMS
        if not folder.exists():
            raise StudyError(f"{folder} is missing. Run the workflow again, which makes it anew.")
        try:
            record = read_record(path)
        except (FileNotFoundError, StudyError):
            raise self._damaged(path, "is missing or damaged") from None
        if not isinstance(record.get("files"), dict):
            raise self._damaged(path, "is damaged")
        if record.get("value") != self._name_of(folder):
            raise self._damaged(path, "was made for other settings than it is filed under")
        return dict(record["files"])

    def checked(self, folder: Path, name: str) -> Path:
        """A file of a value, and only if it is the very one that was stored."""
        path, recorded = folder / name, self.checksums(folder)
        for file in (folder / each for each in {name, *recorded}):
            if not file.exists():
                raise self._damaged(file, "is missing")
        if _sha256_of(path) != recorded.get(name):
            raise self._damaged(path, "is not the file that was stored")
        return path

    def file(self, request: Request, name: str, seed: int | None = None) -> Path:
        return self.checked(self.folder(request, seed), name)

    def manifest(self, request: Request) -> Record:
        return read_record(self.file(request, MANIFEST))

    def read_rows(self, request: Request, seed: int | None = None) -> Record:
        record = read_record(path := self.file(request, ROWS, seed))
        if record.pop("request", None) != [request.key, seed]:
            raise self._damaged(path, "was made for other settings")
        return record

    def _name_of(self, folder: Path) -> str:
        return folder.relative_to(self.root).as_posix()

    def write_checksums(self, folder: Path, files_in: Path) -> None:
        """Of the files that are, or are to become, the value at `folder`."""
        files = (file for file in sorted(files_in.glob("[!.]*")) if file.name != CHECKSUMS)
        record = {"value": self._name_of(folder), "files": {f.name: sha256_of(f) for f in files}}
        write_record(files_in / CHECKSUMS, record)

    @contextmanager
    def writing(self, request: Request, seed: int | None = None) -> Iterator[Path]:
        """Yield a folder to fill, which then becomes the value. The first to finish stays."""
        folder = self.folder(request, seed)
        drafts = self.drafts / key_of(self._name_of(folder))
        draft = drafts / secrets.token_hex(4)
        try:
            with room_for(folder):
                if not self.marker.exists():
                    write_record(self.marker, {"layout": LAYOUT})
                draft.mkdir(parents=True)
                yield draft
                self.write_checksums(folder, draft)
                folder.parent.mkdir(parents=True, exist_ok=True)
                if not folder.exists():
                    draft.rename(folder)
        finally:
            # Once the value is there, the drafts of killed jobs go too.
            shutil.rmtree(drafts if folder.exists() else draft, ignore_errors=True)

    def write_rows(self, request: Request, record: Record, seed: int | None = None) -> None:
        """`record` holds rows by table. The config's names are not in it."""
        with self.writing(request, seed) as folder:
            write_rows_in(folder, request, record, seed)


def write_rows_in(folder: Path, request: Request, record: Record, seed: int | None = None) -> None:
    write_record(folder / ROWS, {"request": [request.key, seed]} | record)
