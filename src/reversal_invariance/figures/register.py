"""The figures. Each has a caption of the same name in workflow/report/figures."""

from collections.abc import Collection
from typing import NamedTuple


class Drawing(NamedTuple):
    place: str  # of a function from the tables to a `Plot`
    # The experiment that it shows, or else what a study must have for it: see `Config.topics`.
    topic: str = "pairs"
    # A table that studies of an earlier release lack. `redraw` then leaves the figure out.
    needs: str | None = None
    in_report: bool = True


FIGURES = {
    "map": Drawing("figures.map:whole_study", "segmentations"),
    "learning-curves": Drawing("figures.learning:learning_curves"),
    "gaps": Drawing("figures.gaps:by_cell"),
    "effects": Drawing("figures.effects:by_learner", needs="effects"),
    "curve-gaps": Drawing("figures.gaps:by_step"),
    "gap-by-position": Drawing("figures.gaps:by_position", in_report=False),
    "gap-by-context": Drawing("figures.gaps:by_context"),
    "gap-by-setting": Drawing("figures.axes:by_setting", "axes"),
    "gap-by-budget": Drawing("figures.budgets:by_budget", "budgets"),
    "contrasts": Drawing("figures.gaps:contrasts", needs="contrasts"),
    "spans": Drawing("figures.spans:by_length", needs="spans"),
    "passage": Drawing("figures.spans:passage", needs="passage"),
    "published-gaps": Drawing("figures.literature:beside_published"),
    "controls": Drawing("figures.gaps:controls"),
    "tokenizer-stability": Drawing("figures.tokenizers:stability"),
    "tokenizer-convergence": Drawing("figures.tokenizers:convergence"),
    "tokenizer-violations": Drawing("figures.tokenizers:causes"),
    "invariance": Drawing("figures.invariance:residuals"),
    "causal-reading": Drawing("figures.invariance:causal_reading"),
    "optimiser-paths": Drawing("figures.landscapes:paths"),
    "loss-slices": Drawing("figures.landscapes:slices"),
    "entropy": Drawing("figures.information:entropy"),
    "divergence": Drawing("figures.information:divergence"),
    "calibration": Drawing("figures.information:calibration"),
    "fixed-entropy": Drawing("figures.information:fixed_entropy"),
    "pretrained": Drawing("figures.pretrained:readings", "pretrained"),
    "reversal-curse": Drawing("figures.experiments:reversal_curse", "reversal-curse"),
    "reasoning-order": Drawing("figures.experiments:reasoning_order", "reasoning-order"),
    "objectives": Drawing("figures.objectives:by_weight", "objectives"),
    "objective-terms": Drawing("figures.objectives:terms", "objectives"),
}


def figures_of(topics: Collection[str]) -> list[str]:
    return [name for name, drawing in FIGURES.items() if drawing.topic in topics]
