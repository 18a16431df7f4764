"""The tables of the three experiments."""

from reversal_invariance.columns import INTERVAL, OBJECTIVE, SEEDS, Columns, Table

# What one number of an experiment is about. A task leaves empty the keys that it has no use for.
QUESTION: Columns = dict.fromkeys(("task", "condition", "reading", "facts", "order"), str)
QUESTION |= {"length": int, "measure": str}

_TRUTH: Columns = {"entropy_rate": float, "divergence": float}
_ANSWERS = QUESTION | OBJECTIVE | {"seed": int, "block": int, "steps": int, "status": str}
_ANSWERS |= {"value": float, "chance": float, "questions": int} | _TRUTH
_POOLED = {"measure": str, "value": float} | INTERVAL | {"chance": float} | SEEDS
_DIFFERENCE: Columns = dict.fromkeys(("difference", "difference_low", "difference_high"), float)


def _tables(name: str, pooled: Columns) -> tuple[Table, Table]:
    return Table(name, pooled), Table(f"{name}_runs", _ANSWERS)


# Each experiment's means over seeds, and its runs.
EXPERIMENT_TABLES = {
    "reversal-curse": _tables(
        "reversal_curse", {"condition": str, "reading": str, "facts": str, "order": str} | _POOLED
    ),
    "reasoning-order": _tables(
        "reasoning_order", {"task": str, "condition": str, "length": int} | _POOLED
    ),
    "objectives": _tables(
        "objectives", OBJECTIVE | QUESTION | _POOLED | {"steps": int} | _DIFFERENCE | _TRUTH
    ),
}
