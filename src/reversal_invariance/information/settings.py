"""Settings of the k-gram statistics. config/README.md explains each field."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Counting:
    max_mb: float
    max_order: int
    alpha: float
