# Shows one progress display, the cause of a failure and the answer, in place of Snakemake's own
# output. That still goes to its log file.

import logging

from snakemake.common import NOTHING_TO_BE_DONE_MSG
from tqdm import tqdm

from reversal_invariance.cli.display import Display, say
from reversal_invariance.cli.launching import PLAIN_OUTPUT
from reversal_invariance.cli.logs import Log, cause_in
from reversal_invariance.study.effort import LAUNCH, Efforts

# Of Snakemake's plain messages, all but ROUTINE are shown before the first job, and then only NEWS.
ROUTINE = (
    "host:",
    "Assuming unrestricted",
    "Building DAG",
    "Using shell",
    "Conda environments: ig",
)
NEWS = ("Trying to restart job", "Will exit after")
# A failed job's cause says all that these do.
ECHOES = ("CalledProcessError", "Exiting because a job", "At least one job did not complete")


def is_console_ours():
    """Not where the user has chosen some output, or another workflow or program runs this one."""
    output = workflow.output_settings
    chosen = ("verbose", "quiet", "printshellcmds", "debug_dag", "show_failed_logs", "dryrun")
    return (
        IS_COMMAND
        and Path(workflow.main_snakefile).resolve() == ROOT / "Snakefile"
        and not any(getattr(output, name) for name in (*chosen, "log_handler_settings"))
        and not os.environ.get(PLAIN_OUTPUT)
    )


class Console(logging.Handler):
    """Takes the place of Snakemake's handler for the terminal, and passes some records on to it."""

    def __init__(self, original):
        super().__init__()
        self.original, self.display = original, None
        self.jobs, self.logs, self.said, self.has_failed = {}, {}, set(), False

    def start(self, logfiles):
        self.jobs = {workflow.dag.jobid(job): job for job in workflow.dag.needrun_jobs()}
        self.logfiles, efforts = logfiles, Efforts(study)
        weights = {number: self.weigh(job, efforts) for number, job in self.jobs.items()}
        self.display = Display(weights, self.follow)
        atexit.register(self.display.close)

    def weigh(self, job, efforts):
        if key := job.wildcards.get("key"):
            return efforts.of(study.request(key), int(job.wildcards.get("seed", 0))).seconds
        return efforts.of_figures() if job.rule.name == "plot" else LAUNCH

    def say_once(self, text):
        if text not in self.said:
            self.said.add(text)
            say(text)

    def started(self, number):
        """On a cluster, an earlier attempt's log would stay until the job runs."""
        for file in self.jobs[number].log if not workflow.touch else ():
            Path(file).unlink(missing_ok=True)
            self.logs[number] = Log(Path(file))
        self.display.running.add(number)

    def follow(self, number):
        """Jobs that fill the store are many, and only their cautions are shown."""
        if not (log := self.logs.get(number)) or not self.jobs[number].wildcards.get("key"):
            return 0
        with self.lock:
            for caution in log.new_cautions():
                self.say_once(caution)
        return log.share_done

    def finished(self, number):
        self.follow(number)
        self.display.finish(number)
        log = self.logs.pop(number, None)
        if log and not self.jobs[number].wildcards.get("key") and (text := log.whole()):
            say(text.rstrip())

    def failed(self, record):
        """Snakemake tells of each failure again at the end, when the job is no longer running."""
        if record.jobid not in self.display.running or interrupted.is_set():
            return
        self.has_failed = True
        self.display.running.discard(record.jobid)
        log = self.logs.get(record.jobid)
        cause = (log and cause_in(log.whole())) or "Error: a job stopped."
        if (cause := f"{cause}\n{record.rule_msg or ''}".strip()) not in self.said:
            self.say_once(cause)
            say(
                f"That was in job {record.jobid}, of {record.rule_name}. See {', '.join(record.log)}"
            )

    def is_news(self, record, event):
        text = record.getMessage()
        settings = workflow.execution_settings
        if settings and (settings.no_hooks or workflow.dryrun):
            return True
        if record.levelno < logging.WARNING:
            return text.startswith(NEWS) or not (self.display or event or text.startswith(ROUTINE))
        if record.levelno < logging.ERROR:
            return text not in self.said
        is_echo = any(echo in text for echo in ECHOES) and self.display
        return not (interrupted.is_set() or is_echo)

    def emit(self, record):
        event = str(getattr(record, "event", None) or "")
        if event == "job_started" and self.display:
            for number in self.jobs.keys() & record.jobs:
                self.started(number)
        elif event == "job_finished" and record.job_id in self.jobs:
            self.finished(record.job_id)
        elif event == "job_error" and record.jobid in self.jobs:
            self.failed(record)
        elif self.is_news(record, event):
            self.said.add(record.getMessage())
            with tqdm.external_write_mode(sys.stderr):
                self.original.handle(record)
            if record.msg == NOTHING_TO_BE_DONE_MSG:
                print_answer()

    def end(self):
        self.display.close()
        if self.has_failed and not interrupted.is_set():
            say(f"Snakemake's own output is in {', '.join(self.logfiles)}")


def take_console():
    terminal = [handler for handler in logger.handlers if handler.name == "DefaultStreamHandler"]
    if not terminal or not is_console_ours():
        return None
    logger.removeHandler(terminal[0])
    logger.addHandler(ours := Console(terminal[0]))
    return ours


def print_answer():
    if any(paths.answer in job.output for job in workflow.dag.jobs) and Path(paths.answer).exists():
        print(Path(paths.answer).read_text(encoding="utf-8"), end="", flush=True)


console = take_console()
