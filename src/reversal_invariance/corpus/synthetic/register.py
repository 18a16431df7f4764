"""The kinds of synthetic source."""

from typing import Any, NamedTuple


class Kind(NamedTuple):
    place: str  # of what builds its `Process` from the parameters
    defaults: dict[str, Any]  # None marks a parameter that the user must give
    meaning: str
    # `forward` unless it is mirrored, or `neither`, where it was built to be a control.
    easier: str | None = None


KINDS = {
    "independent": Kind(
        "corpus.synthetic.kinds:independent",
        {"probabilities": [0.4, 0.3, 0.2, 0.1]},
        "Independent symbols. A = 0.",
        "neither",
    ),
    "reversible": Kind(
        "corpus.synthetic.kinds:reversible",
        {"states": 5},
        "A Markov chain in detailed balance. A = 0.",
        "neither",
    ),
    "ring": Kind(
        "corpus.synthetic.kinds:ring",
        {"states": 5, "up": 0.6, "down": 0.2},
        "A walk on a ring that steps up, steps down or stays.",
        "neither",
    ),
    "fixed-entropy": Kind(
        "corpus.synthetic.kinds:fixed_entropy",
        {"asymmetry": None},
        "Walks with h = 1.4257 nats, and A from 0 to 0.6264.",
        "neither",
    ),
    "markov": Kind(
        "corpus.synthetic.chains:Markov",
        {"transitions": None},
        "Your chain. Every state must reach every other.",
    ),
    "hidden": Kind(
        "corpus.synthetic.chains:HiddenMarkov",
        {
            "transitions": [[0.2, 0.7, 0.1], [0.1, 0.2, 0.7], [0.7, 0.1, 0.2]],
            "emissions": [[0.9, 0.05, 0.05], [0.05, 0.9, 0.05], [0.05, 0.05, 0.9]],
        },
        "A hidden Markov source with up to 10 states.",
    ),
    "linear": Kind(
        "corpus.synthetic.linear:Linear",
        {"states": 5, "length": 8, "mirrored": False},
        "Records of `length` uniform symbols x, then y with yᵢ = xᵢ + xᵢ₋₁. Easier forward, or "
        "reversed if mirrored. Use a context that is a multiple of twice the length.",
        "forward",
    ),
    "linear-words": Kind(
        "corpus.synthetic.linear:LinearWords",
        {"states": 5, "length": 8, "mirrored": False},
        "The same with spaces between the symbols, so that the surrogate `words` removes its gap. "
        "Use a context that is a multiple of four times the length.",
        "forward",
    ),
}
