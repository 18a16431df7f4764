"""Settings of the training stage. config/README.md explains each field."""

from dataclasses import dataclass, field
from typing import Any

from reversal_invariance.model.settings import Architecture
from reversal_invariance.objectives.settings import Loss


@dataclass(frozen=True)
class Training:
    steps: int
    batch_size: int
    learning_rate_scale: float
    max_epochs: float
    device: str
    devices: int = 1
    objective: Loss = field(default_factory=Loss)


@dataclass(frozen=True)
class Evaluation:
    points: int
    validation_windows: int
    test_windows: int


@dataclass(frozen=True)
class Job:
    """All that a training script is told, apart from its files. `labels` go into its rows."""

    architecture: Architecture
    training: Training
    evaluation: Evaluation
    seed: int
    labels: dict[str, Any]

    @property
    def title(self) -> str:
        return " ".join([*map(str, self.labels.values()), f"seed {self.seed}"])
