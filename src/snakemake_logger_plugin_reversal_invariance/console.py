"""What users see of the jobs of a running study."""

import threading
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from snakemake_logger_plugin_reversal_invariance.display import Display, Progress, say
from snakemake_logger_plugin_reversal_invariance.logs import Log, cause_in

# What a job takes beyond the values that it stores, in the seconds of study/effort.py.
_SECONDS, _SECONDS_OF_RULE = 2, {"plot": 20}


class _Job(NamedTuple):
    rule: str
    name: str | None  # only a job that fills the store has one
    log: Log | None


class Console:
    """Jobs go by Snakemake's numbers for them."""

    def __init__(self) -> None:
        self.jobs_by_rule: Mapping[str, int] = {}
        self.expected_seconds: Mapping[str, float] = {}  # by the name of a job
        self._running: dict[int, _Job] = {}
        self._finished: list[_Job] = []
        self._said: set[str] = set()
        self._display: Display | None = None
        self._lock = threading.RLock()  # The display looks from its own thread.

    def open(self) -> None:
        self._display = self._display or Display(self.progress)

    def close(self) -> None:
        if self._display:
            self._display.close()
            self._display = None

    def say(self, text: str) -> None:
        say(text)

    def say_once(self, text: str) -> None:
        with self._lock:
            if text not in self._said:
                self._said.add(text)
                say(text)

    def _seconds(self, job: _Job) -> float:
        seconds = _SECONDS_OF_RULE.get(job.rule, _SECONDS)
        return seconds + self.expected_seconds.get(job.name or "", 0)

    def _follow(self, job: _Job) -> float:
        """Shows its new cautions, and returns the share of it that is done."""
        if not (job.name and job.log):
            return 0
        for caution in job.log.new_cautions():
            self.say_once(caution)
        return job.log.share_done

    def progress(self) -> Progress:
        counts = self.jobs_by_rule
        total = sum(_SECONDS_OF_RULE.get(rule, _SECONDS) * counts[rule] for rule in counts)
        with self._lock:
            done = sum(map(self._seconds, self._finished))
            done += sum(self._seconds(job) * self._follow(job) for job in self._running.values())
        share = done / ((total + sum(self.expected_seconds.values())) or 1)
        return Progress(min(1, share), len(self._finished), sum(counts.values()))

    def start(self, number: int, rule: str, name: str | None, logs: list[str], time: float) -> None:
        with self._lock:
            self._running[number] = _Job(rule, name, Log(Path(logs[0]), time) if logs else None)

    def finish(self, number: int) -> None:
        """A job that does not fill the store is there to be read, so all its log is shown."""
        with self._lock:
            if not (job := self._running.pop(number, None)):
                return
            self._follow(job)
            self._finished.append(job)
        if len(self._finished) == sum(self.jobs_by_rule.values()):
            self.close()
        if job.log and not job.name and (text := job.log.whole().rstrip()):
            say(text)

    def fail(self, number: int, remark: str | None, logs: list[str]) -> None:
        """`remark` is the executor's. Of several jobs with one cause, only the first is named."""
        with self._lock:
            if not (job := self._running.pop(number, None)):
                return
            self._follow(job)
        cause = (job.log and cause_in(job.log.whole())) or "Error: a job stopped."
        if (cause := f"{cause}\n{remark or ''}".strip()) not in self._said:
            self.say_once(cause)
            where = f" See {', '.join(logs)}" if logs else ""
            say(f"That was in job {number}, of {job.rule}.{where}")
