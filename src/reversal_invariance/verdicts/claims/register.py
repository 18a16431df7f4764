"""Every claim, in the paper's order. docs/claims.md states the rules in words."""

from collections.abc import Callable
from typing import NamedTuple

import polars as pl

from reversal_invariance.verdicts.claims import formal, hypotheses, information, learning
from reversal_invariance.verdicts.claims.finding import Finding
from reversal_invariance.verdicts.settings import Statistics
from reversal_invariance.verdicts.tables import Tables, table_of


class Claim(NamedTuple):
    name: str
    statement: str
    rule: Callable[[Tables, Statistics], Finding]
    # What the report shows for it.
    figure: str
    table: str


CLAIMS = [
    Claim(
        "permutation-equivariance",
        "Relabelling the vocabulary and the weights together changes no probability (Lemma 4.3).",
        formal.permutation_equivariance,
        "invariance",
        "invariance",
    ),
    Claim(
        "tokenizer-stability",
        "Tokenizers trained on a text and on its reversal mirror each other (Definition 4.2).",
        formal.tokenizer_stability,
        "tokenizer-stability",
        "tokenizers",
    ),
    Claim(
        "positions",
        "To mirror a model, absolute positions need an index flip, and relative or rotary ones "
        "need nothing (Remark 4.4).",
        formal.positions,
        "invariance",
        "invariance",
    ),
    Claim(
        "invariance-mirrored",
        "With the mask reversed too, and positions corrected, the mapped model has the same loss "
        "on reversed text (Theorem 4.5, as its proof reads).",
        formal.invariance_mirrored,
        "invariance",
        "invariance",
    ),
    Claim(
        "invariance-causal",
        "As an ordinary causal model, the mapped model has the same loss on reversed text "
        "(Theorem 4.5, as Eq. 2 and 7 read).",
        formal.invariance_causal,
        "causal-reading",
        "causal",
    ),
    Claim(
        "landscapes",
        "Training on a text and on its reversal have the same loss landscape, up to the "
        "paper's map of the weights (Corollary 4.6).",
        formal.landscapes,
        "optimiser-paths",
        "landscapes",
    ),
    Claim(
        "learning-curves",
        "Matched runs learn a text and its reversal equally well (Corollary 4.6).",
        learning.learning_curves,
        "gaps",
        "gaps",
    ),
    Claim(
        "entropy-symmetry",
        "The entropy rate is the same in both directions (Eq. 10).",
        information.entropy_symmetry,
        "entropy",
        "entropy",
    ),
    Claim(
        "perplexity-floor",
        "No model's loss goes below the entropy rate (Eq. 9).",
        information.perplexity_floor,
        "fixed-entropy",
        "floors",
    ),
    Claim(
        "irreversibility",
        "Language has a positive time-reversal divergence (section 5.3).",
        information.irreversibility,
        "divergence",
        "divergence",
    ),
    Claim(
        "objective-blind",
        "At a fixed entropy rate, the best loss does not depend on the divergence (section 5.4).",
        information.objective_blind,
        "fixed-entropy",
        "floors",
    ),
    Claim(
        "model-blind",
        "A model trained on NLL does not learn the direction (section 6.2).",
        information.model_blind,
        "calibration",
        "divergence",
    ),
    Claim(
        "reversal-curse",
        "Next-token training recalls a fact only in the order in which it read it, whichever way "
        "it reads (section 3.2).",
        hypotheses.reversal_curse,
        "reversal-curse",
        "reversal_curse",
    ),
    Claim(
        "reasoning-order",
        "The order of reasoning steps matters, and the easy order is set by the problem, not by "
        "the order in which it is written (sections 3.3 and 4.5).",
        hypotheses.reasoning_order,
        "reasoning-order",
        "reasoning_order",
    ),
    Claim(
        "directional-objective",
        "A direction-aware loss does better than NLL at equal compute (sections 3.5 and 7).",
        hypotheses.directional_objective,
        "objectives",
        "objectives",
    ),
]


def claim_table(tables: Tables, statistics: Statistics) -> pl.DataFrame:
    return table_of(
        "claims",
        (
            {"claim": name, "statement": statement} | rule(tables, statistics)._asdict()
            for name, statement, rule, *_ in CLAIMS
        ),
    )
