"""The parameters of each kind of source, and the checks on them."""

import string
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Required, cast

from typing_extensions import TypedDict  # pydantic cannot read the one of Python 3.11

from reversal_invariance.corpus.synthetic.register import KINDS
from reversal_invariance.errors import StudyError
from reversal_invariance.settings import Flag, Limit, OneOf, Probability, Seed, Setting, whole

# One byte for each symbol, so that bits per byte are bits per symbol.
LETTERS = string.ascii_lowercase + string.ascii_uppercase
_MAX_HIDDEN_STATES = 10
# How far from 1 a row's sum may be if it is to stay as it is, and if it is to be scaled.
_EXACT, _MOST_ROUNDING = 1e-6, 0.05

_COMMON = {"symbols": 1_000_000, "seed": 0}

_Row = Annotated[
    list[Probability], Limit("a list of 2 to 52 probabilities", min_length=2, max_length=52)
]
_Rows = Annotated[list[_Row], Limit("a list of 2 to 52 rows", min_length=2, max_length=52)]


class Synthetic(TypedDict, total=False):
    """The register says which of these each kind takes, and their defaults."""

    kind: Required[Annotated[str, OneOf(KINDS), Setting("The kind of source.")]]
    symbols: Annotated[int, whole(1, 10**9), Setting("The amount of text, 1,000,000 by default.")]
    seed: Annotated[Seed, Setting("Draws the text, 0 by default.")]
    states: Annotated[int, whole(2, 52), Setting("Symbols in the alphabet.")]
    up: Annotated[Probability, Setting("The chance of a step up.")]
    down: Annotated[Probability, Setting("The chance of a step down.")]
    asymmetry: Annotated[Probability, Setting("0 is reversible.")]
    probabilities: Annotated[_Row, Setting("The law of each symbol.")]
    transitions: Annotated[_Rows, Setting("Row i is the law of the state after i.")]
    emissions: Annotated[_Rows, Setting("Row i is the law of the symbol in state i.")]
    length: Annotated[int, whole(3, 64), Setting("Symbols in each half of a record.")]
    mirrored: Annotated[Flag, Setting("Whether the text is written backwards.")]


_Matrix = Sequence[Sequence[float]]


def _rounding_of(row: Sequence[float]) -> float:
    """How far from 1 the sum of a law can be, once it is rounded to as many decimals as this."""
    decimals = next((d for d in range(2, 6) if all(round(p, d) == p for p in row)), 6)
    return min(_MOST_ROUNDING, len(row) * 0.5 * 10**-decimals + _EXACT)


def _laws(rows: _Matrix, key: str) -> list[list[float]]:
    """A row that was rounded is scaled to sum to 1."""
    if len({len(row) for row in rows}) > 1:
        raise StudyError(
            f"`{key}`: the rows differ in length. Give each the same number of values."
        )
    for number, row in enumerate(rows, start=1):
        if abs(sum(row) - 1) > _rounding_of(row):
            raise StudyError(f"`{key}`: row {number} sums to {sum(row):g}. Make it sum to 1.")
    return [[p if abs(sum(row) - 1) <= _EXACT else p / sum(row) for p in row] for row in rows]


def _check_chain(transitions: _Matrix, key: str) -> None:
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


def complete(given: Mapping[str, Any], key: str) -> Synthetic:
    """The source's parameters, with defaults filled in."""
    kind = given["kind"]
    source: dict[str, Any] = {"kind": kind} | _COMMON | KINDS[kind].defaults
    for name in given.keys() - source.keys():
        raise StudyError(f"`{key}.{name}` does not apply to {kind}. Use: {', '.join(source)}.")
    source |= given
    for name in (name for name, value in source.items() if value is None):
        raise StudyError(f"`{key}.{name}` is missing. A source of kind {kind} needs it.")
    if "probabilities" in source:
        (source["probabilities"],) = _laws([source["probabilities"]], f"{key}.probabilities")
    if "transitions" in source:
        source["transitions"] = _laws(source["transitions"], f"{key}.transitions")
        _check_chain(source["transitions"], f"{key}.transitions")
    if kind == "hidden":
        source["emissions"] = _laws(source["emissions"], f"{key}.emissions")
        if not len(source["emissions"]) == len(source["transitions"]) <= _MAX_HIDDEN_STATES:
            raise StudyError(
                f"`{key}.emissions` needs one row for each row of `transitions`, "
                f"and at most {_MAX_HIDDEN_STATES}."
            )
    if kind == "ring" and not 0 < source["up"] + source["down"] <= 1:
        raise StudyError(f"`{key}`: `up` and `down` must sum to more than 0 and at most 1.")
    return cast(Synthetic, source)
