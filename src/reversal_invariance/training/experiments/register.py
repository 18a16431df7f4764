"""Builds the task that a run names."""

from dataclasses import replace

from reversal_invariance.training.experiments.facts import Facts
from reversal_invariance.training.experiments.problems import Problems
from reversal_invariance.training.experiments.settings import (
    EASY_FORMAT,
    FactSettings,
    ProblemSettings,
    TaskChoice,
)
from reversal_invariance.training.experiments.task import Task
from reversal_invariance.training.experiments.text import Text
from reversal_invariance.windows.files import Windows


def build_task(task: TaskChoice, seed: int, text: Windows | None, test_size: int) -> Task:
    """A generated task takes the run's seed, so that intervals over seeds cover its data too."""
    if text:
        return Text(text, test_size)
    if task.name in EASY_FORMAT:
        settings = replace(ProblemSettings(questions=test_size), **task.settings)
        return Problems(settings, task.name, task.condition, seed, task.independent_test)
    if task.name == "facts":
        return Facts(FactSettings(**task.settings), task.condition, seed)
    from reversal_invariance.training.experiments.walks import Walks  # which alone needs scipy

    return Walks(float(task.condition), seed)
