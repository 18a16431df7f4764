"""The tables of entropy and divergence."""

from reversal_invariance.columns import BUDGET, CELL, ESTIMATE, INTERVAL, SEEDS, Table

ENTROPY = Table(
    "entropy",
    {"corpus": str, "unit": str, "direction": str, "order": int}
    | {"block": float, "conditional": float, "optimum": float}
    | {"seen_once": float, "reliable": bool, "truth": float},
)
DIVERGENCE = Table(
    "divergence",
    {"corpus": str, "unit": str, "estimator": str, "order": int, "nats": float}
    | INTERVAL
    | {"truth": float, "reliable": bool, "unseen_mass": float, "uncorrected": float}
    | ESTIMATE
    | CELL
    | SEEDS
    | BUDGET,
)
PATTERNS = Table(
    "patterns",
    {"corpus": str, "unit": str, "pattern": str, "count": int, "reversed_count": int}
    | {"nats": float},
)
