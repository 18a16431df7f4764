"""The wall time and the intervals to expect of a study, before any gap is seen."""

import math
import multiprocessing
import os
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from statistics import fmean

from reversal_invariance.errors import StudyError
from reversal_invariance.measurement.intervals import Estimate
from reversal_invariance.models.cards import visible_cards
from reversal_invariance.models.cost import Counts
from reversal_invariance.models.settings import Architecture
from reversal_invariance.store.environment import ALLOCATOR, usable_cores
from reversal_invariance.study.design import Study
from reversal_invariance.study.effort import Effort, Efforts, Step
from reversal_invariance.windows.files import BLOCKS

_SMALL = Architecture(1, 32, 2, "rotary", 64, recipe="shift")
# Mostly Python's own time, like the jobs that train nothing.
_PLAIN_STEP = Step(_SMALL, 513, 16, Counts.of(_SMALL))
_MOST_TIMED, _SECONDS_IN_ALL, _LONGEST_STEP = 5, 5, 1
# As many as share a core or a cache, at a cost in memory that any laptop has.
_MOST_PROCESSES = 4
_SECONDS_TO_START_CUDA = 3
# The SD of the direction effect over seeds, in points: usual, low and high. And the standard error
# that the default amount of test text leaves. Compare `sd_pct` and `text_se_pct` in gaps.csv.
_USUAL_SD, _SDS, _TEXT_SE = 0.17, (0.1, 0.4), 0.04


def _slowness(steps: list[Step], device: str) -> list[float] | None:
    """None if torch cannot use the GPU."""
    from reversal_invariance.models.devices import find_device
    from reversal_invariance.training.pace import seconds_per_step

    if device != "cpu" and find_device("auto") != device:
        return None
    found = []
    for step in steps:
        count = math.ceil(_SECONDS_IN_ALL / len(steps) / step.seconds)
        found.append(seconds_per_step(step.shape, step.vocab_size, step.batch_size, count, device))
    return [seconds / step.seconds for seconds, step in zip(found, steps, strict=True)]


def _timed(steps: list[Step], processes: int, device: str) -> dict[Step, float]:
    """In several processes at once, since they slow each other. Empty if they cannot run there."""
    os.environ.update(ALLOCATOR)
    with ProcessPoolExecutor(processes, multiprocessing.get_context("spawn")) as pool:
        try:
            each = list(
                filter(None, pool.map(_slowness, [steps] * processes, [device] * processes))
            )
        except BrokenExecutor:
            raise StudyError("Timing was killed, perhaps for memory. Give fewer --cores.") from None
    return dict(zip(steps, map(fmean, zip(*each, strict=True)), strict=True)) if each else {}


def _worth_timing(study: Study) -> list[Step]:
    """The steps that cost most in all. An external family is not built before it is validated."""
    totals: dict[Step, float] = defaultdict(float)
    for _, (_, step, steps) in Efforts(study).remaining():
        if step and not step.shape.is_external and step.seconds < _LONGEST_STEP:
            totals[step] += steps * step.seconds
    costliest = sorted(totals, key=totals.__getitem__, reverse=True)[:_MOST_TIMED]
    return list(dict.fromkeys([_PLAIN_STEP, *costliest]))


class Machine:
    """Times a study's kinds of step. With `gpu_jobs`, that many models share the GPUs at a time."""

    def __init__(self, study: Study, cores: int, gpu_jobs: int = 0) -> None:
        self.cores, steps = min(cores, usable_cores()), _worth_timing(study)
        processes, self.gpu_jobs = min(self.cores, _MOST_PROCESSES), min(gpu_jobs, self.cores)
        on_gpu = _timed(steps, min(processes, gpu_jobs), "cuda") if gpu_jobs else {}
        on_cpu = _timed([_PLAIN_STEP] if on_gpu else steps, processes, "cpu")
        self._plain, self._slowness = on_cpu[_PLAIN_STEP], on_gpu or on_cpu
        self._uses_gpu = bool(on_gpu)
        self.description = f"{'the GPU and ' if on_gpu else ''}{self.cores} core(s)"

    def _seconds(self, effort: Effort) -> float:
        seconds = effort.other * self._plain
        if step := effort.step:
            nearest = min(
                self._slowness, key=lambda s: (s != step, abs(math.log(s.seconds / step.seconds)))
            )
            seconds += effort.steps * step.seconds * self._slowness[nearest]
            seconds += _SECONDS_TO_START_CUDA if self._uses_gpu else 0
        return seconds

    def seconds_for(self, study: Study) -> float:
        """Wall time, for what the store lacks. Each kind of value waits for the one before."""
        efforts, total, of_models = Efforts(study), 0.0, 0.0
        longest: dict[type, float] = defaultdict(float)
        for request, effort in efforts.remaining():
            total += (seconds := self._seconds(effort))
            of_models += seconds if effort.step else 0
            longest[type(request)] = max(longest[type(request)], seconds)
        ending = self._seconds(Effort(efforts.of_ending()))
        shared = (total / self.cores, of_models / (self.gpu_jobs or self.cores))
        return max(*shared, sum(longest.values())) + ending


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} seconds"
    return f"{seconds / 60:.1f} minutes" if seconds < 7200 else f"{seconds / 3600:,.1f} hours"


def expected_interval(seeds: int, alpha: float) -> str:
    if seeds < 2:
        return "With 1 seed there is no interval."
    text = Estimate(0, _TEXT_SE, BLOCKS - 1)
    errors = (Estimate(0, sd / math.sqrt(seeds), seeds - 1) for sd in (_USUAL_SD, *_SDS))
    usual, low, high = (each.with_error_of(text).interval(alpha)["ci_high"] for each in errors)
    return (
        f"With {seeds} seeds, expect an interval of about ±{usual:.2f} points around the direction "
        f"effect, or ±{low:.2f} to ±{high:.2f} by how much seeds differ."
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
