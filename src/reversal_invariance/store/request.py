"""A request: all that decides a stored value, as far as it is known before any job runs.

Its key names the value's folder in the store. So a value that exists is never out of date, and a
changed setting asks for another value without touching the old one. Each stage declares its own
kinds of request in its `requests.py`, which imports nothing heavy.
"""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from reversal_invariance.store.digest import key_of
from reversal_invariance.store.keys import key_data

if TYPE_CHECKING:
    from reversal_invariance.store.folder import Store

ROWS = "rows.json"
MANIFEST = "manifest.json"


class Request:
    FOLDER: ClassVar[str]  # in the store
    RULE: ClassVar[str]  # whose jobs make such values
    MAKER: ClassVar[str]  # the function that does, from the store, the request and any seed

    def decided_by(self) -> list[Any]:
        """The revision of the code that makes the value, then requests and settings."""
        raise NotImplementedError

    def reads(self, seed: int | None) -> list["Item"]:
        """The stored values that its maker reads."""
        return []

    @property
    def label(self) -> str:
        """What a job's name and log call it."""
        raise NotImplementedError

    @cached_property
    def key(self) -> str:
        return self._digest(self.FOLDER)

    def _digest(self, kind: str) -> str:
        parts = (p.key if isinstance(p, Request) else key_data(p) for p in self.decided_by())
        return key_of([kind, *parts])

    def folder_in(self, store: "Store", seed: int | None) -> Path | None:
        """Where the value is or will be. None while that depends on values yet to be made."""
        return store.root / Item(self, seed).name


class Item(NamedTuple):
    """One value of the store. Only runs and their scores take a seed."""

    request: Request
    seed: int | None = None

    @property
    def name(self) -> str:
        name = f"{self.request.FOLDER}/{self.request.key}"
        return name if self.seed is None else f"{name}/seed{self.seed}"

    @property
    def label(self) -> str:
        return self.request.label + ("" if self.seed is None else f" seed {self.seed}")

    @property
    def reads(self) -> list["Item"]:
        return self.request.reads(self.seed)


def items(*requests: Request | None) -> list[Item]:
    return [Item(request) for request in requests if request]
