"""The choice of an objective. Imports nothing heavy."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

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
