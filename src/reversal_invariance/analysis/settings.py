"""Settings of the verdicts. config/README.md explains each field."""

from dataclasses import dataclass

# In nats per token, in float64: a residual up to EXACT is rounding, and one above BROKEN is not.
EXACT = 1e-10
BROKEN = 1e-4


@dataclass(frozen=True)
class Statistics:
    margin_pct: float
    alpha: float
    margin_points: float = 5
