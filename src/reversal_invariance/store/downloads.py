"""Published files, pinned to a commit and to their SHA-256. They stay in the hub's cache."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from reversal_invariance.errors import DamagedError, StudyError
from reversal_invariance.store.digest import key_of, sha256_of
from reversal_invariance.store.files import Record
from reversal_invariance.store.folder import Store
from reversal_invariance.store.hub import TOKENIZER, Repository
from reversal_invariance.store.request import MANIFEST, Request


@dataclass(frozen=True)
class DownloadRequest(Request):
    """A published tokenizer, or with `weights` its model too, as they were when first asked for."""

    FOLDER, RULE, MAKER = "downloads", "download", "tokenization.jobs:download"
    REVISION = 1
    place: str
    revision: str | None
    weights: bool
    content: str  # a digest of files on disk, which stands in for their place

    def decided_by(self) -> list[Any]:
        return [self.REVISION, self.content or self.place, self.revision, self.weights]

    @property
    def label(self) -> str:
        return self.place


def content_of(digests: Iterable[tuple[str, str]]) -> str:
    """From each file's name and SHA-256."""
    return key_of(dict(digests))


def fetch(request: DownloadRequest) -> Record:
    """The manifest of what is there now."""
    source = Repository(request.place, request.revision).pinned()
    files = {name: sha256_of(source.file(name)) for name in source.names(request.weights)}
    if request.content and content_of(files.items()) != request.content:
        raise StudyError(f"{request.place} has changed since the workflow started. Run it again.")
    size = sum(source.file(name).stat().st_size for name in files)
    return {"revision": source.revision, "files": files, "bytes": size}


class Download:
    """Files on disk have no revision."""

    def __init__(self, store: Store, request: DownloadRequest) -> None:
        self.place, self._path = request.place, store.folder(request) / MANIFEST
        self.manifest = store.manifest(request)
        self.revision = self.manifest["revision"]

    @cached_property
    def files(self) -> dict[str, Path]:
        """Fetched again if the cache was cleared, and only if they are the same ones."""
        source = Repository(self.place, self.revision)
        found = {name: source.file(name) for name in self.manifest["files"]}
        for name, file in found.items():
            if sha256_of(file) != self.manifest["files"][name]:
                raise DamagedError(file, fault=f"is not the file that {self._path} lists")
        return found

    @property
    def folder(self) -> Path:
        return self.files[TOKENIZER].parent
