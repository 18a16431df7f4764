"""The revision of the formal checks, the status of one, and their tolerances."""

# Raise this when a change gives other rows for the same weights.
REVISION = 1

MEASURED, NOT_RUN = "measured", "not run"

# In nats per token, in float64: a residual up to EXACT is rounding, and one above BROKEN is not.
EXACT = 1e-10
BROKEN = 1e-4
# Float32 rounds a logit of a few hundred, as GPT-2 has, by 3e-5 at each operation.
TOLERANCES = {"float64": (EXACT, BROKEN), "float32": (1e-3, 1e-2)}
