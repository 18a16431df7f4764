"""The runs of the three experiments on the paper's open hypotheses."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import asdict, fields, replace
from typing import Any, NamedTuple

from reversal_invariance.errors import StudyError
from reversal_invariance.experiments.settings import (
    EASY_FORMAT,
    FORMATS,
    TREATMENTS,
    WALK_CONTEXT,
    FactSettings,
    ProblemSettings,
)
from reversal_invariance.objectives.settings import NLL, Loss
from reversal_invariance.study.design import MAX_PAIRS, Study
from reversal_invariance.study.entries import loss_of
from reversal_invariance.study.schema import Config
from reversal_invariance.training.settings import Evaluation, Job

_WALK_VOCABULARY = 6
_FEW_WINDOWS = 64
_CONTROLS = (("facts", "forward"), ("chain", "in-order"))
_UNITS = {"text": ("token", "word", "sentence"), "facts": ("token", "word")}


class Run(NamedTuple):
    task: str
    condition: str
    objective: str
    weight: str
    seed: int


class _Task(NamedTuple):
    key: str
    budget: Config
    context: int
    settings: Config


def _picked(kind: Any, block: Config) -> Any:
    return kind(**{field.name: block[field.name] for field in fields(kind)})


class Experiments:
    """All three are planned whatever `experiments` lists, since each has a target of its own."""

    def __init__(self, study: Study) -> None:
        self._study, config = study, study.config
        curse, reasoning = config["reversal_curse"], config["reasoning_order"]
        self._comparison = comparison = config["objectives"]
        facts, problems = _picked(FactSettings, curse), _picked(ProblemSettings, reasoning)
        if 4 * facts.facts > facts.syllables**facts.name_tokens:
            raise StudyError("`reversal_curse.facts` needs more names. Raise `syllables`.")
        if max(problems.lengths) < 3:
            raise StudyError(
                "`reasoning_order.lengths`: a single step has no order. Add a 3 or more."
            )
        self._tasks = {
            "facts": _Task("reversal_curse", curse, facts.context, asdict(facts)),
            "text": _Task("objectives.text", comparison["text"], comparison["text"]["context"], {}),
            "walks": _Task("objectives.walks", comparison["walks"], WALK_CONTEXT, {}),
        } | dict.fromkeys(
            EASY_FORMAT, _Task("reasoning_order", reasoning, problems.context, asdict(problems))
        )
        self._vocabularies = {
            "facts": facts.vocab_size,
            "text": study.tokenizer.vocab_size + 1,
            "walks": _WALK_VOCABULARY,
        } | dict.fromkeys(EASY_FORMAT, problems.vocab_size)
        self._losses: dict[tuple[str, str], Loss] = {}
        nll = self._add(Loss())
        self.runs = {
            "reversal-curse": [
                Run("facts", treatment, *nll, seed)
                for treatment, seed in itertools.product(TREATMENTS, curse["seeds"])
            ],
            "reasoning-order": [
                Run(kind, layout, *nll, seed)
                for kind, layout, seed in itertools.product(
                    EASY_FORMAT, FORMATS, reasoning["seeds"]
                )
            ],
            "objectives": list(itertools.islice(self._compared(), MAX_PAIRS + 1)),
        }
        for name, runs in self.runs.items():
            if len(runs) > MAX_PAIRS:
                raise StudyError(f"{name} is over the limit of {MAX_PAIRS} runs. Use fewer seeds.")
            for run in runs:
                self.job(run)

    def _add(self, loss: Loss) -> tuple[str, str]:
        key = (loss.name, f"{loss.weight:g}")
        if self._losses.setdefault(key, loss) is not loss:
            raise StudyError(f"`objectives.losses` repeats {key[0]} at weight {key[1]}.")
        return key

    def _compared(self) -> Iterator[Run]:
        comparison = self._comparison
        for index, entry in enumerate(comparison["losses"]):
            given = {name: value for name, value in entry.items() if name != "weights"}
            for weight in entry["weights"]:
                self._add(loss_of(given | {"weight": weight}, f"objectives.losses[{index}]"))
        conditions = [
            *(("text", corpus) for corpus in self._study.texts),
            *(("facts", treatment) for treatment in comparison["treatments"]),
            *(("chain", layout) for layout in comparison["formats"]),
            *(("walks", f"{asymmetry:g}") for asymmetry in comparison["walks"]["asymmetries"]),
        ]
        for task, name in _CONTROLS:
            if (task, name) not in conditions:
                yield from (Run(task, name, NLL, "0", seed) for seed in comparison["seeds"])
        for (task, name), (objective, weight) in itertools.product(conditions, self._losses):
            if self._losses[objective, weight].unit in _UNITS.get(task, ("token",)):
                yield from (Run(task, name, objective, weight, s) for s in comparison["seeds"])

    def job(self, run: Run) -> Job:
        task, loss = self._tasks[run.task], self._losses[run.objective, run.weight]
        budget, study = task.budget, self._study
        shape = study.shape(budget["size"], budget["positions"], task.context, f"{task.key}.size")
        if loss.order > task.context:
            raise StudyError(
                f"`order` exceeds the {task.context} tokens of `{task.key}`. Lower it."
            )
        on_text = run.task == "text"
        training = replace(
            study.training_of(budget["size"]),
            steps=budget["steps"],
            batch_size=budget["batch_size"],
            # Facts have to be repeated until they are known.
            max_epochs=study.training.max_epochs if on_text else math.inf,
            devices=1,
            objective=loss,
        )
        tested = budget.get("test_windows", _FEW_WINDOWS)
        labels = {"task": run.task, "condition": run.condition} | loss.labels
        return Job(shape, training, Evaluation(1, _FEW_WINDOWS, tested), run.seed, labels)

    def settings(self, run: Run) -> Config:
        return self._tasks[run.task].settings

    def size(self, run: Run) -> str:
        return str(self._tasks[run.task].budget["size"])

    def vocab_size(self, run: Run) -> int:
        return self._vocabularies[run.task]

    def chosen_runs(self) -> list[Run]:
        """Those of the experiments that the config lists. Two of them can share a run."""
        return list(dict.fromkeys(run for n in self._study.hypotheses for run in self.runs[n]))
