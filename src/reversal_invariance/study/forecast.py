"""The wall time and the intervals to expect of a study, before any gap is seen."""

import math
import multiprocessing
import os
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from statistics import fmean

from reversal_invariance.cards import visible_cards
from reversal_invariance.environment import usable_cores
from reversal_invariance.errors import StudyError
from reversal_invariance.intervals import Estimate
from reversal_invariance.model.cost import Counts
from reversal_invariance.model.settings import Architecture
from reversal_invariance.study.design import Study
from reversal_invariance.study.effort import Effort, Efforts, Step
from reversal_invariance.study.warm import ALLOCATOR

_SMALL = Architecture(1, 32, 2, "rotary", 64, recipe="shift")
# Mostly Python's own time, like the jobs that train nothing.
_PLAIN_STEP = Step(_SMALL, 513, 16, Counts.of(_SMALL))
_MOST_TIMED, _SECONDS_IN_ALL, _LONGEST_STEP = 5, 5, 1
# As many as share a core or a cache, at a cost in memory that any laptop has.
_MOST_PROCESSES = 4
# The SD of a gap over seeds on text, in points: usual, low and high. Compare `sd_pct` in the
# published gaps.csv.
_USUAL_SD, _SDS = 0.25, (0.1, 0.6)


def _slowness(steps: list[Step]) -> list[float]:
    from reversal_invariance.training.pace import seconds_per_step

    found = []
    for step in steps:
        count = math.ceil(_SECONDS_IN_ALL / len(steps) / step.seconds)
        found.append(seconds_per_step(step.shape, step.vocab_size, step.batch_size, count))
    return [seconds / step.seconds for seconds, step in zip(found, steps, strict=True)]


def _worth_timing(study: Study) -> list[Step]:
    """The steps that cost most in all. A foreign family is not built before it is vetted."""
    totals: dict[Step, float] = defaultdict(float)
    for _, (_, step, steps) in Efforts(study).remaining():
        if step and not step.shape.is_foreign and step.seconds < _LONGEST_STEP:
            totals[step] += steps * step.seconds
    costliest = sorted(totals, key=totals.__getitem__, reverse=True)[:_MOST_TIMED]
    return list(dict.fromkeys([_PLAIN_STEP, *costliest]))


class Machine:
    """Times a study's kinds of step on several cores at once, since they slow each other."""

    def __init__(self, study: Study, cores: int) -> None:
        self.cores = min(cores, usable_cores())
        steps, count = _worth_timing(study), min(self.cores, _MOST_PROCESSES)
        os.environ.update(ALLOCATOR)
        with ProcessPoolExecutor(count, multiprocessing.get_context("spawn")) as pool:
            try:
                each = list(pool.map(_slowness, [steps] * count))
            except BrokenExecutor:
                raise StudyError(
                    "Timing was killed, perhaps for memory. Give fewer --cores."
                ) from None
        self._slowness = dict(zip(steps, map(fmean, zip(*each, strict=True)), strict=True))

    def _seconds(self, effort: Effort) -> float:
        seconds = effort.other * self._slowness[_PLAIN_STEP]
        if step := effort.step:
            nearest = min(
                self._slowness, key=lambda s: (s != step, abs(math.log(s.seconds / step.seconds)))
            )
            seconds += effort.steps * step.seconds * self._slowness[nearest]
        return seconds

    def seconds_for(self, study: Study) -> float:
        """Wall time, for what the store lacks. Each kind of job waits for the one before."""
        efforts, total = Efforts(study), 0.0
        longest: dict[type, float] = defaultdict(float)
        for request, effort in efforts.remaining():
            total += (seconds := self._seconds(effort))
            longest[type(request)] = max(longest[type(request)], seconds)
        ending = self._seconds(Effort(efforts.of_ending()))
        return max(total / self.cores, sum(longest.values())) + ending


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} seconds"
    return f"{seconds / 60:.1f} minutes" if seconds < 7200 else f"{seconds / 3600:,.1f} hours"


def expected_interval(seeds: int, alpha: float) -> str:
    if seeds < 2:
        return "With 1 seed there is no interval."
    reach = Estimate(0, 1 / math.sqrt(seeds), seeds - 1).interval(alpha)["ci_high"]
    low, high = (reach * sd for sd in _SDS)
    return (
        f"With {seeds} seeds, expect an interval of about ±{reach * _USUAL_SD:.2f} points around a "
        f"gap on text, or ±{low:.2f} to ±{high:.2f} by how much seeds differ."
    )


def forecast(study: Study, cores: int) -> Iterator[str]:
    device = study.config.training.device
    if device == "gpu":
        yield "Time is not estimated for a GPU. Divide the FLOPs by the rate that it reaches."
    else:
        try:
            machine = Machine(study, cores)
        except StudyError as error:
            yield str(error)
            return
        yield (
            f"Time: about {duration(machine.seconds_for(study))} on {machine.cores} core(s) of "
            "this machine, for what is not stored yet."
        )
        if device == "auto" and visible_cards():
            yield "That is with `training.device: cpu`. Time on the GPU is not estimated."
    for seeds in sorted({len(cell.seeds) for cell in study.cells if not cell.is_control}):
        yield expected_interval(seeds, study.config.statistics.alpha)
