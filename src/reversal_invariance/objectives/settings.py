"""The choice of an objective, and the checks on it. Imports nothing heavy."""

import importlib.util
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reversal_invariance.errors import StudyError

NLL = "nll"
# The keys that each kind takes. A user's own takes them all.
KEYS = {NLL: (), "contrast": ("weight", "unit"), "divergence": ("weight", "order")}


@dataclass(frozen=True)
class Loss:
    kind: str = NLL
    weight: float = 0.0
    unit: str = "token"
    order: int = 4
    source: str = ""  # a digest of a user's module

    @property
    def name(self) -> str:
        """In tables and paths: the kind, and the settings that are not at their defaults."""
        changed = (getattr(self, key) for key in ("unit", "order"))
        return "-".join([self.kind, *(str(v) for v in changed if v not in (Loss.unit, Loss.order))])

    @property
    def labels(self) -> dict[str, Any]:
        return {"objective": self.name, "weight": self.weight}


def look_in_working_folder() -> None:
    """Last on the path, so that a user's file cannot hide a library."""
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.append(folder)


def module_file(kind: str, key: str) -> Path:
    """Where `module:Class` is defined, found without running the module."""
    name = kind.partition(":")[0]
    look_in_working_folder()
    try:
        found = importlib.util.find_spec(name)
    except ModuleNotFoundError:
        found = None
    if not (found and found.has_location and found.origin):
        raise StudyError(
            f"`{key}.kind`: there is no module {name}. Put {name.replace('.', '/')}.py in the "
            "working folder, or install it."
        )
    return Path(found.origin)


def check_keys(entry: Mapping[str, Any], key: str) -> None:
    kind = entry["kind"]
    for name in entry.keys() - {"kind", *KEYS.get(kind, entry)}:
        raise StudyError(f"`{key}.{name}` does not apply to {kind}. Remove it.")
    if kind != NLL and "weight" not in entry:
        raise StudyError(f"`{key}.weight` is missing. Say how much the term of {kind} counts.")
