"""A job that fills the store: its file, and running it.

python -m reversal_invariance.study.job FILE OUTPUT
"""

import gc
import json
import os
import signal
import sys
import traceback
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, cast

from reversal_invariance.errors import StoppedError, StudyError, explained
from reversal_invariance.store.files import FORMAT, read_record, write_text
from reversal_invariance.store.folder import Store
from reversal_invariance.store.request import Item
from reversal_invariance.study.merging import unpack
from reversal_invariance.study.serialization import Writer, read_objects
from reversal_invariance.study.work import make, make_together
from reversal_invariance.training.requests import RunRequest


class Step(NamedTuple):
    item: Item
    seconds: float  # as effort.py expects
    part: str | None = None  # the file that has the value, so that it need not be made


class Job(NamedTuple):
    """Its output only records what it stored. The values themselves are safe from Snakemake."""

    study: str  # the folder
    after: list[str]  # the outputs of the jobs that it builds on
    values: list[str]  # the names of its items
    steps: list[Step]  # none, once it has finished
    stacks: bool = False  # whether runs that are next to each other are trained together

    @property
    def items(self) -> list[Item]:
        return [step.item for step in self.steps]

    def turns(self) -> list[list[Step]]:
        """Its steps, with the runs that are trained together in one list."""

        def key(step: Step) -> str:
            request = step.item.request
            is_stacked = self.stacks and isinstance(request, RunRequest)
            return cast(RunRequest, request).stack_key if is_stacked else step.item.name

        return [list(steps) for _, steps in groupby(self.steps, key)]

    def text(self) -> str:
        writer = Writer()
        steps = [[writer.write(request), seed, *rest] for (request, seed), *rest in self.steps]
        record = self._asdict() | {"steps": steps, "objects": writer.objects}
        return json.dumps({"format": FORMAT, **record})

    @classmethod
    def read(cls, path: Path) -> "Job":
        record = read_record(path)
        objects = read_objects(record.get("objects", []))
        steps = [
            Step(Item(objects[request["object"]], seed), *rest)
            for request, seed, *rest in record["steps"]
        ]
        stacks = record.get("stacks", False)
        return cls(record["study"], record["after"], record["values"], steps, stacks)


def _take(store: Store, step: Step) -> None:
    try:
        if step.part:
            unpack(Path(step.part), store, step.item)
        else:
            make(store, step.item)
    except (OSError, StudyError):
        # A job that outlived its workflow can finish first, and clear this one's files away.
        if isinstance(sys.exception(), StoppedError) or not store.has(*step.item):
            raise


def _take_together(store: Store, steps: list[Step]) -> None:
    """If that fails, they are left to be tried one at a time, so that only those at fault fail."""
    try:
        make_together(store, [step.item for step in steps])
    except StoppedError:
        raise
    except Exception as error:
        cause = traceback.format_exception_only(error)[0].partition("\n")[0]
        print(
            f"Caution: A stack failed, so its runs are trained one at a time. {cause}", flush=True
        )


def run(job: Job) -> None:
    """Each value is stored as soon as it is made. One that fails does not hold up the others."""
    store = Store(job.study)
    failures: list[Exception] = []
    total, done = sum(step.seconds for step in job.steps), 0.0

    def is_due(step: Step) -> bool:
        lacks_a_part = failures and not all(store.has(*part) for part in step.item.reads)
        return not (store.has(*step.item) or lacks_a_part)

    for turn in job.turns():
        begun, done = done, done + sum(step.seconds for step in turn)
        if not (steps := list(filter(is_due, turn))):
            continue
        first, more = steps[0].item, f" and {len(steps) - 1} more" if steps[1:] else ""
        shares = f"{begun / total:.0%} to {done / total:.0%}"
        print(f"{shares} of this job: {first.request.FOLDER} for {first.label}{more}", flush=True)
        if more:
            _take_together(store, steps)
        for step in filter(is_due, steps):
            try:
                _take(store, step)
            except StoppedError:
                raise
            except Exception as error:
                failures.append(error)
                cause = traceback.format_exception_only(error)[-1]
                print(f"That failed: {cause}", end="", flush=True)
    if failures:
        raise failures[0]


def main(file: str, output: str) -> None:
    # On SIGTERM, Lightning finishes the step in hand, and the run is saved.
    signal.signal(signal.SIGINT, lambda *_: os.kill(os.getpid(), signal.SIGTERM))
    with explained():
        run(job := Job.read(Path(file)))
        write_text(Path(output), job._replace(steps=[]).text())


if __name__ == "__main__":
    main(*sys.argv[1:])
    gc.freeze()  # Or Python searches all of torch for garbage as it exits.
