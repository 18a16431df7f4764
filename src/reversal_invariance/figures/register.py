"""The function that draws each of the layout's figures."""

from collections.abc import Callable

from reversal_invariance.analysis.tables import Tables
from reversal_invariance.figures import invariance, landscapes, learning, tokenizers
from reversal_invariance.figures.style import Plot

DRAWINGS: dict[str, Callable[[Tables], Plot]] = {
    "learning-curves": learning.learning_curves,
    "gaps": learning.gaps,
    "tokenizer-stability": tokenizers.stability,
    "tokenizer-convergence": tokenizers.convergence,
    "tokenizer-violations": tokenizers.causes,
    "invariance": invariance.residuals,
    "causal-reading": invariance.causal_reading,
    "optimiser-paths": landscapes.paths,
    "loss-slices": landscapes.slices,
}
