"""The parameters of each kind of source, and the checks on them. Imports nothing heavy."""

import math
import string
from collections.abc import Mapping, Sequence
from typing import Any

from reversal_invariance.errors import StudyError

# One byte for each symbol, so that bits per byte are bits per symbol.
LETTERS = string.ascii_lowercase + string.ascii_uppercase
_MAX_HIDDEN_STATES = 10

_COMMON = {"symbols": 1_000_000, "seed": 0}
# None marks a parameter that the user must give.
KINDS: dict[str, dict[str, Any]] = {
    "independent": {"probabilities": [0.4, 0.3, 0.2, 0.1]},
    "reversible": {"states": 5},
    "ring": {"states": 5, "up": 0.6, "down": 0.2},
    "fixed-entropy": {"asymmetry": None},
    "markov": {"transitions": None},
    "hidden": {
        "transitions": [[0.2, 0.7, 0.1], [0.1, 0.2, 0.7], [0.7, 0.1, 0.2]],
        "emissions": [[0.9, 0.05, 0.05], [0.05, 0.9, 0.05], [0.05, 0.05, 0.9]],
    },
    "linear": {"states": 5, "length": 8, "mirrored": False},
}

_Matrix = Sequence[Sequence[float]]


def _check_rows(rows: _Matrix, key: str) -> None:
    if len({len(row) for row in rows}) > 1:
        raise StudyError(
            f"`{key}`: the rows differ in length. Give each the same number of values."
        )
    for number, row in enumerate(rows, start=1):
        if not math.isclose(sum(row), 1, abs_tol=1e-6):
            raise StudyError(f"`{key}`: row {number} sums to {sum(row):g}. Make it sum to 1.")


def _check_chain(transitions: _Matrix, key: str) -> None:
    _check_rows(transitions, key)
    states = range(len(transitions))
    if len(transitions[0]) != len(states):
        raise StudyError(f"`{key}` is not square. Give it one row and one column for each state.")
    for start in states:
        reached = {start}
        for _ in states:
            reached |= {j for i in reached for j in states if transitions[i][j] > 0}
        if len(reached) < len(states):
            raise StudyError(
                f"`{key}`: not every state can be reached from state {start + 1}, so the chain has "
                "no single stationary law. Connect the states, or remove some."
            )


def complete(given: Mapping[str, Any], key: str) -> dict[str, Any]:
    """The source's parameters, with defaults filled in."""
    kind = given["kind"]
    source: dict[str, Any] = {"kind": kind} | _COMMON | KINDS[kind]
    for name in given.keys() - source.keys():
        raise StudyError(f"`{key}.{name}` does not apply to {kind}. Use: {', '.join(source)}.")
    source |= given
    for name in (name for name, value in source.items() if value is None):
        raise StudyError(f"`{key}.{name}` is missing. A source of kind {kind} needs it.")
    if "probabilities" in source:
        _check_rows([source["probabilities"]], f"{key}.probabilities")
    if "transitions" in source:
        _check_chain(source["transitions"], f"{key}.transitions")
    if kind == "hidden":
        _check_rows(source["emissions"], f"{key}.emissions")
        if not len(source["emissions"]) == len(source["transitions"]) <= _MAX_HIDDEN_STATES:
            raise StudyError(
                f"`{key}.emissions` needs one row for each row of `transitions`, "
                f"and at most {_MAX_HIDDEN_STATES}."
            )
    if kind == "ring" and not 0 < source["up"] + source["down"] <= 1:
        raise StudyError(f"`{key}`: `up` and `down` must sum to more than 0 and at most 1.")
    return source
