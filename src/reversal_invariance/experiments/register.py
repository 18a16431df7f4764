"""Builds the task that a run names."""

from collections.abc import Sequence
from pathlib import Path

from reversal_invariance.experiments.facts import Facts
from reversal_invariance.experiments.problems import Problems
from reversal_invariance.experiments.settings import EASY_FORMAT, FactSettings, ProblemSettings
from reversal_invariance.experiments.task import Task
from reversal_invariance.experiments.text import Text
from reversal_invariance.experiments.walks import Walks
from reversal_invariance.storage import Record
from reversal_invariance.tokenization.windows import read_windows
from reversal_invariance.training.settings import Job


def build_task(job: Job, settings: Record, manifests: Sequence[Path]) -> Task:
    """A generated task takes the run's seed, so that intervals over seeds cover its data too."""
    name, condition = job.labels["task"], job.labels["condition"]
    if name == "facts":
        return Facts(FactSettings(**settings), condition, job.seed)
    if name in EASY_FORMAT:
        return Problems(ProblemSettings(**settings), name, condition, job.seed)
    if name == "walks":
        return Walks(float(condition), job.seed)
    return Text(read_windows(manifests[0]), job.evaluation.test_windows)
