"""What is stored of a model before any is trained."""

from dataclasses import dataclass
from typing import Any

from reversal_invariance.models.settings import Architecture
from reversal_invariance.store.request import Request


@dataclass(frozen=True)
class FamilyRequest(Request):
    """That a model which we did not write can make a fair pair, and its counts of parameters."""

    FOLDER, RULE, MAKER = "families", "validate_family", "models.jobs:validate_family"
    REVISION = 1
    architecture: Architecture

    def decided_by(self) -> list[Any]:
        return [self.REVISION, self.architecture]

    @property
    def label(self) -> str:
        shape = self.architecture
        return f"{shape.family} {shape.config.get('model_type', '')}".strip()
