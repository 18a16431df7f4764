"""The runs of the three experiments on the paper's open hypotheses."""

import itertools
from collections.abc import Iterator
from dataclasses import fields, replace
from functools import cached_property
from typing import Any, NamedTuple

from reversal_invariance.config.checks import check_objective
from reversal_invariance.errors import StudyError
from reversal_invariance.measurement.requests import ScoreRequest
from reversal_invariance.store.files import Record
from reversal_invariance.study.grid import MAX_PAIRS, title_of
from reversal_invariance.study.variant import Variant
from reversal_invariance.training.experiments.settings import (
    EASY_FORMAT,
    FORMATS,
    TREATMENTS,
    WALK_CONTEXT,
    Budget,
    FactSettings,
    ProblemSettings,
    TaskChoice,
)
from reversal_invariance.training.objectives.settings import PLAIN, ObjectiveKind, ObjectiveSettings
from reversal_invariance.training.requests import RunRequest
from reversal_invariance.training.settings import CurveSettings
from reversal_invariance.windows.requests import WindowsRequest

_FEW_WINDOWS = 64
_CONTROLS = (("facts", "forward"), ("chain", "in-order"))
_UNITS = {"text": ("token", "word", "sentence"), "facts": ("token", "word")}


class Arm(NamedTuple):
    """One task and condition under one objective. Its seeds are replicates."""

    labels: Record
    scores: ScoreRequest
    seeds: list[int]
    size: str


class _Task(NamedTuple):
    key: str
    budget: Budget
    context: int
    settings: Record


def _picked(kind: Any, section: Any) -> Record:
    return {field.name: getattr(section, field.name) for field in fields(kind)}


class Experiments:
    """Each has a target of its own, and is planned and checked only when it is asked for."""

    def __init__(self, base: Variant) -> None:
        self._base, self._config = base, base.config
        self._arms: dict[str, list[Arm]] = {}

    def arms(self, experiment: str) -> list[Arm]:
        if experiment not in self._arms:
            arms, runs = [], 0
            for arm in self._plan(experiment):
                arms.append(arm)
                if (runs := runs + len(arm.seeds)) > MAX_PAIRS:
                    raise StudyError(
                        f"{experiment} is over the limit of {MAX_PAIRS} runs. Use fewer seeds."
                    )
            self._arms[experiment] = arms
        return self._arms[experiment]

    def _plan(self, experiment: str) -> Iterator[Arm]:
        if experiment == "reversal-curse":
            for treatment in TREATMENTS:
                yield self._arm("facts", treatment, PLAIN, self._config.reversal_curse.seeds)
        elif experiment == "reasoning-order":
            for kind, layout in itertools.product(EASY_FORMAT, FORMATS):
                yield self._arm(kind, layout, PLAIN, self._config.reasoning_order.seeds)
        else:
            yield from self._compared()

    @cached_property
    def _objectives(self) -> list[ObjectiveSettings]:
        found = {(PLAIN.name, "0"): PLAIN}
        for index, entry in enumerate(self._config.objectives.losses):
            for weight in entry.weights:
                objective = ObjectiveSettings(**_picked(ObjectiveKind, entry), weight=weight)
                check_objective(objective, f"objectives.losses[{index}]")
                self._base.fingerprints.of_objective(entry.kind, f"objectives.losses[{index}]")
                name = (objective.name, f"{weight:g}")
                if found.setdefault(name, objective) is not objective:
                    raise StudyError(f"`objectives.losses` repeats {name[0]} at weight {name[1]}.")
        return list(found.values())

    def compared_texts(self) -> list[str]:
        """Those on which objectives are compared."""
        return self._base.texts_among(self._config.objectives.corpora, "objectives.corpora")

    def _compared(self) -> Iterator[Arm]:
        comparison = self._config.objectives
        conditions = [
            *(("text", corpus) for corpus in self.compared_texts()),
            *(("facts", treatment) for treatment in comparison.treatments),
            *(("chain", layout) for layout in comparison.formats),
            *(("walks", f"{asymmetry:g}") for asymmetry in comparison.walks.asymmetries),
        ]
        for task, name in _CONTROLS:
            if (task, name) not in conditions:
                yield self._arm(task, name, PLAIN, comparison.seeds)
        for (task, name), objective in itertools.product(conditions, self._objectives):
            if objective.unit in _UNITS.get(task, ("token",)):
                yield self._arm(task, name, objective, comparison.seeds)

    def _task(self, name: str) -> _Task:
        config = self._config
        if name == "text":
            text = config.objectives.text
            return _Task("objectives.text", text, text.context, {})
        if name == "walks":
            walks = config.objectives.walks
            return _Task("objectives.walks", walks, WALK_CONTEXT, {})
        if name == "facts":
            facts = config.reversal_curse
            if 4 * facts.facts > facts.syllables**facts.name_tokens:
                raise StudyError("`reversal_curse.facts` needs more names. Raise `syllables`.")
            settings = _picked(FactSettings, facts)
            return _Task("reversal_curse", facts, facts.context, settings)
        problems = config.reasoning_order
        if max(problems.lengths) < 3:
            raise StudyError(
                "`reasoning_order.lengths`: a single step has no order. Add a 3 or more."
            )
        settings = _picked(ProblemSettings, problems)
        return _Task("reasoning_order", problems, problems.context, settings)

    def _arm(
        self, name: str, condition: str, objective: ObjectiveSettings, seeds: list[int]
    ) -> Arm:
        base, task = self._base, self._task(name)
        budget, settings = task.budget, task.settings
        shape = base.architecture(budget.size, budget.positions, task.context, f"{task.key}.size")
        if objective.order > task.context:
            raise StudyError(
                f"`order` exceeds the {task.context} tokens of `{task.key}`. Lower it."
            )
        training = replace(base.training(budget.size), devices=1, objective=objective)
        is_apart = self._config.reasoning_order.independent_test
        questions = settings.pop("questions", 0) if is_apart else 0
        labels = {"task": name, "condition": condition} | objective.labels
        on_text = name == "text"
        run = RunRequest(
            "task",
            WindowsRequest(base.tokenizers(condition), task.context) if on_text else None,
            shape,
            replace(training, steps=budget.steps, batch_size=budget.batch_size),
            CurveSettings(1, _FEW_WINDOWS),
            base.fingerprints.of_objective(objective.kind, "objectives.losses"),
            TaskChoice(name, "" if on_text else condition, settings, bool(questions)),
            title_of(labels, labels),
        )
        tested = getattr(budget, "test_windows", _FEW_WINDOWS)
        scores = ScoreRequest(run, tested, questions=questions)
        return Arm(labels, scores, seeds, budget.size)
