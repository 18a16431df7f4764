"""The tables of the formal checks."""

from reversal_invariance.columns import BUDGET, CELL, Table

INVARIANCE = Table(
    "invariance",
    {"check": str, "positions": str, "residual": float, "loss_difference": float}
    | {"weights": str, "head": str, "length": int, "windows": int}
    | CELL
    | {"seed": int}
    | BUDGET
    | {"family": str, "precision": str, "status": str, "note": str},
)
CAUSAL = Table(
    "causal",
    CELL
    | {"seed": int, "forward_bits_per_byte": float, "mapped_bits_per_byte": float}
    | {"reversed_bits_per_byte": float}
    | BUDGET,
)
LANDSCAPES = Table(
    "landscapes", {"quantity": str, "reading": str, "positions": str, "residual": float}
)
PATHS = Table(
    "paths", {"positions": str, "reading": str, "step": int, "loss": float, "distance": float}
)
SLICES = Table("slices", {"positions": str, "reading": str, "offset": float, "loss": float})
