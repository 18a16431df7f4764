"""The function that draws each of the layout's figures."""

from collections.abc import Callable

from reversal_invariance.analysis.tables import Tables
from reversal_invariance.figures import (
    experiments,
    gaps,
    information,
    invariance,
    landscapes,
    learning,
    literature,
    objectives,
    tokenizers,
)
from reversal_invariance.figures.style import Plot, panels

DRAWINGS: dict[str, Callable[[Tables], Plot]] = {
    "learning-curves": learning.learning_curves,
    "gaps": gaps.by_cell,
    "curve-gaps": gaps.by_step,
    "gap-by-position": gaps.by_position,
    "gap-by-context": gaps.by_context,
    "published-gaps": literature.beside_published,
    "controls": gaps.controls,
    "tokenizer-stability": tokenizers.stability,
    "tokenizer-convergence": tokenizers.convergence,
    "tokenizer-violations": tokenizers.causes,
    "invariance": invariance.residuals,
    "causal-reading": invariance.causal_reading,
    "optimiser-paths": landscapes.paths,
    "loss-slices": landscapes.slices,
    "entropy": information.entropy,
    "divergence": information.divergence,
    "calibration": information.calibration,
    "fixed-entropy": information.fixed_entropy,
    "reversal-curse": experiments.reversal_curse,
    "reasoning-order": experiments.reasoning_order,
    "objectives": objectives.by_weight,
    "objective-terms": objectives.terms,
}


def draw(name: str, tables: Tables) -> Plot:
    plot = DRAWINGS[name](tables)
    if len(plot.numbers):
        return plot
    figure, (ax,) = panels(1, size=(5.2, 0.6))
    ax.text(0.5, 0.5, "This study did not measure it.", ha="center", va="center")
    ax.set_axis_off()
    return Plot(figure, plot.numbers)
