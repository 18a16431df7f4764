"""Opens a finished run."""

from pathlib import Path

from reversal_invariance.store.files import read_record
from reversal_invariance.store.folder import Store
from reversal_invariance.training.requests import RECORD


class StoredRun:
    """Weights, with their tokenizers and a record of how they were trained."""

    def __init__(self, store: Store, folder: Path) -> None:
        self._store, self.folder, self.name = store, folder, folder.name
        self.record = read_record(self.file(RECORD))

    @property
    def names(self) -> list[str]:
        """Of its files."""
        return list(self._store.checksums(self.folder))

    def file(self, name: str) -> Path:
        return self._store.checked(self.folder, name)
