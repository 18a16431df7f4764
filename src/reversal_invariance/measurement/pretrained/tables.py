"""The tables of published models."""

from reversal_invariance.columns import INTERVAL, Columns, Table

_SUBJECT: Columns = {"model": str, "corpus": str}
_SAMPLE: Columns = {"context": int, "windows": int, "tokens": int}

READINGS = Table(
    "pretrained",
    _SUBJECT
    | {"reading": str, "bits_per_byte": float, "nats_per_token": float}
    | {"loss_difference": float, "residual": float, "status": str, "note": str}
    | _SAMPLE
    | {"bytes": int, "source": str, "revision": str, "device": str},
)
MODEL_DIVERGENCE = Table(
    "pretrained_divergence",
    _SUBJECT | {"unit": str, "model_score_nats": float} | INTERVAL | _SAMPLE,
)
GAPS = Table(
    "pretrained_gaps",
    _SUBJECT
    | {"gap_pct": float}
    | INTERVAL
    | {"interval_covers": str, "reversal": str, "context": int, "windows": int},
)
PRETRAINED_TABLES = [READINGS, MODEL_DIVERGENCE, GAPS]
