"""Settings of the three experiments and their tasks."""

from dataclasses import dataclass, field
from typing import Annotated, Any

from reversal_invariance.models.settings import Context, Positions
from reversal_invariance.settings import (
    BatchSize,
    Count,
    Flag,
    Limit,
    Name,
    OneOf,
    Probability,
    Seed,
    Setting,
    Values,
    listed,
    whole,
)
from reversal_invariance.training.objectives.settings import ObjectiveKind, Weight
from reversal_invariance.training.settings import Steps

# Raise this when a change gives a task other training rows.
REVISION = 1

# Each experiment on a hypothesis, with its claim. Its target and tables take its name.
HYPOTHESES = {
    "reversal-curse": "reversal-curse",
    "reasoning-order": "reasoning-order",
    "objectives": "directional-objective",
}
TREATMENTS = ("forward", "reversed", "mixed", "entities")
FORMATS = ("in-order", "reversed", "after", "absent")
# For each kind of problem, the format in which every value follows from the one before.
EASY_FORMAT = {"chain": "in-order", "back-substitution": "reversed"}
PHRASINGS = 4
WALK_CONTEXT = 16

_Seeds = Annotated[Values[Seed], Setting("Each draws the data, initial weights and batches.")]
_TestWindows = Annotated[Count, Setting("The most windows scored.")]


@dataclass(frozen=True)
class TaskChoice:
    """A task, as a run names it. `settings` are those of its class."""

    name: str
    condition: str = ""
    settings: dict[str, Any] = field(default_factory=dict)
    # Whether test questions are drawn apart from the training rows, and so decide no weights.
    independent_test: bool = False


@dataclass(frozen=True)
class FactSettings:
    facts: Annotated[
        int,
        whole(8, 50_000),
        Setting("Facts stated in one order. As many again are stated in both."),
    ] = 128
    name_tokens: Annotated[int, whole(2, 6), Setting("Tokens in a name.")] = 3
    syllables: Annotated[int, whole(2, 1000), Setting("The choices for each of them.")] = 24

    @property
    def context(self) -> int:
        return 2 * self.name_tokens + 3

    @property
    def vocab_size(self) -> int:
        return self.name_tokens * self.syllables + 2 * PHRASINGS + 2


@dataclass(frozen=True)
class ProblemSettings:
    modulus: Annotated[int, OneOf([5, 7, 11, 13, 17, 19, 23, 29, 31]), Setting("A prime.")] = 7
    lengths: Annotated[
        Values[Annotated[int, whole(2, 32)]],
        Setting("Numbers of operations. One model learns them all."),
    ] = listed(2, 3, 4, 5, 6)
    problems: Annotated[int, whole(100, 1_000_000), Setting("Training problems.")] = 100_000
    questions: Annotated[
        int,
        whole(8, 50_000),
        Setting(
            "The most test problems of each length. Short ones are fewer: 85 of length 2 at "
            "modulus 7."
        ),
    ] = 256

    @property
    def context(self) -> int:
        return 2 * max(self.lengths) + 3

    @property
    def vocab_size(self) -> int:
        """Values, sums, products, three signs and the boundary token."""
        return self.modulus + (self.modulus - 1) + (self.modulus - 2) + 4


@dataclass(frozen=True)
class Budget:
    size: Annotated[Name, Setting("A name from `sizes`.")]
    positions: Annotated[Positions, Setting("The position scheme.")]
    steps: Annotated[Steps, Setting("Optimiser steps under NLL.")]
    batch_size: Annotated[BatchSize, Setting("Windows in each step.")]


@dataclass(frozen=True)
class ReversalCurse(FactSettings, Budget):
    seeds: _Seeds = listed(*range(8))


@dataclass(frozen=True)
class ReasoningOrder(ProblemSettings, Budget):
    seeds: _Seeds = listed(*range(8))
    independent_test: Annotated[
        Flag,
        Setting(
            "Whether the questions have a random stream of their own. If not, their number also "
            "decides the training problems."
        ),
    ] = True


@dataclass(frozen=True)
class TextBudget(Budget):
    context: Annotated[Context, Setting("Tokens in a window.")] = 128
    test_windows: _TestWindows = 384


@dataclass(frozen=True)
class WalkBudget(Budget):
    asymmetries: Annotated[
        Values[Probability], Setting("Members of the `fixed-entropy` family.")
    ] = listed(0, 0.5, 1)
    test_windows: _TestWindows = 2048


@dataclass(frozen=True, kw_only=True)
class Weighted(ObjectiveKind):
    weights: Annotated[Values[Weight], Setting("In place of `weight`: one run for each.")]


@dataclass(frozen=True)
class Comparison:
    losses: Annotated[
        list[Weighted],
        Limit("a list of one or more objectives, each with a `kind` and `weights`", min_length=1),
        Setting("Objectives as in `training`, with `weights` for `weight`. NLL is always run."),
    ] = listed(
        Weighted("contrast", weights=[0, 0.01, 0.1, 1]),
        Weighted("contrast", unit="sentence", weights=[0.01, 0.1, 1]),
        Weighted("divergence", weights=[0.01, 0.1, 1]),
        # These two can see that the names of a fact have changed places.
        Weighted("contrast", unit="word", weights=[0.1]),
        Weighted("divergence", order=8, weights=[0.1]),
    )
    treatments: Annotated[
        Values[Annotated[str, OneOf(TREATMENTS)]],
        Setting(
            "The conditions of `reversal_curse` to repeat under each objective, with its settings. "
            "The control, `forward`, is always run under NLL."
        ),
    ] = listed("forward")
    formats: Annotated[
        Values[Annotated[str, OneOf(FORMATS)]],
        Setting("The same for `reasoning_order`, whose control is `in-order`."),
    ] = listed("reversed", "absent")
    text: TextBudget = TextBudget("tiny", "rotary", 300, 8)
    walks: WalkBudget = field(default_factory=lambda: WalkBudget("control", "relative", 160, 32))
    seeds: _Seeds = listed(0, 1, 2, 3)
    corpora: Annotated[Values[Name], Setting("Compare on these texts only.")] = listed()
