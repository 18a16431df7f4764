"""Chooses what to show of Snakemake's records. All of them still go to its own log file."""

import logging
import sys
from pathlib import Path
from types import TracebackType
from typing import Any

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

# These messages have no event of their own, and are known by how they start.
_NOTHING_TO_DO, _INTERRUPTED = "Nothing to be done", "Terminating processes on user request"
_LOG_FILES = "Complete log(s): "
# Of the others, all but _ROUTINE are shown before the first job, and then only _NEWS.
_ROUTINE = (
    *("host:", "Assuming unrestricted", "Building DAG", "Using shell", "Conda environments: ig"),
    *("Select jobs", "The store lacks"),
)
_NEWS = ("Trying to restart job", "Will exit after")
# A failed job's cause says all that these do.
_ECHOES = ("CalledProcessError", "Exiting because a job", "At least one job did not complete")


def _hide_traceback_of_interrupt() -> None:
    """Snakemake catches Ctrl-C only while it runs jobs."""
    show = sys.excepthook

    def show_others(
        kind: type[BaseException], error: BaseException, frames: TracebackType | None
    ) -> None:
        if not isinstance(error, KeyboardInterrupt):
            show(kind, error, frames)

    sys.excepthook = show_others


class LogHandler(LogHandlerBase):
    """Snakemake calls `emit` from a thread of its own, and `close` from the main one."""

    writes_to_stream, writes_to_file = True, False
    has_filter, has_formatter, needs_rulegraph = True, False, False

    def __post_init__(self) -> None:
        # Only now, since most Snakemakes that import this class make no use of it.
        from snakemake_logger_plugin_reversal_invariance.console import Console

        self._console = Console()
        self._answer: Path | None = None
        self._log_files: str | None = None
        self._has_started = self._has_failed = self._is_interrupted = self._has_ended = False
        # A profile can ask for these, and the command does not read profiles.
        asked = self.common_settings
        self._shows_all = asked.dryrun or asked.verbose or asked.debug_dag

    def _take_event(self, event: LogEvent | None, record: Any) -> None:
        console = self._console
        if event == LogEvent.RUN_INFO:
            console.jobs_by_rule = {rule: n for rule, n in record.stats.items() if rule != "total"}
        elif event == LogEvent.JOB_STARTED:
            self._has_started = True
            if not (self._shows_all or self.common_settings.quiet):
                console.open()
        elif event == LogEvent.JOB_INFO:
            name = record.wildcards.get("job")
            console.start(record.jobid, record.rule_name, name, record.log, record.created)
        elif event == LogEvent.JOB_FINISHED:
            console.finish(record.job_id)
        elif event == LogEvent.JOB_ERROR and not self._is_interrupted:
            self._has_failed = True
            console.fail(record.jobid, record.rule_msg, record.log)

    def _is_shown(self, event: LogEvent | None, record: logging.LogRecord) -> bool:
        text = record.getMessage()
        if event == LogEvent.SHELLCMD:
            return self.common_settings.printshellcmds
        if self._shows_all:
            return True
        if self._is_interrupted or event == LogEvent.JOB_ERROR:
            return False
        if record.levelno >= logging.WARNING:
            return not (self._has_started and any(echo in text for echo in _ECHOES))
        if self._has_started:
            return text.startswith(_NEWS)
        return not (event or text.startswith(_ROUTINE) or hasattr(record, "answer"))

    def _take(self, record: logging.LogRecord) -> None:
        event, text = getattr(record, "event", None), record.getMessage()
        self._take_event(event, record)
        # These two come from rules/common.smk.
        if hasattr(record, "expected_seconds"):
            self._console.expected_seconds = record.expected_seconds
        if hasattr(record, "answer"):
            self._answer = Path(record.answer)
        if text.startswith(_INTERRUPTED):
            self._is_interrupted = True
        if text.startswith(_LOG_FILES):
            self._log_files = text.removeprefix(_LOG_FILES)
        if self._is_shown(event, record) and (shown := self.format(record)) not in ("", "None"):
            is_warning = record.levelno >= logging.WARNING and not self._shows_all
            (self._console.say_once if is_warning else self._console.say)(shown)
        if text.startswith(_NOTHING_TO_DO) and self._answer and self._answer.exists():
            print(self._answer.read_text(encoding="utf-8"), end="", flush=True)

    def emit(self, record: logging.LogRecord) -> None:
        try:
            self._take(record)
        except Exception:
            self.handleError(record)

    def close(self) -> None:
        """Python's logging calls this a second time, at exit."""
        super().close()
        if self._has_ended:
            return
        self._has_ended = True
        self._console.close()
        if isinstance(sys.exception(), KeyboardInterrupt):
            self._is_interrupted = True
            _hide_traceback_of_interrupt()
        if self._is_interrupted:
            self._console.say(
                "Interrupted. Finished work is kept: run the same command again to resume."
            )
        elif self._has_failed and self._log_files:
            self._console.say(f"Snakemake's own output is in {self._log_files}")
