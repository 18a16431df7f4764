# Shows one progress display, the cause of a failure and the answer, in place of Snakemake's own
# output. That still goes to its log file.

import logging

from snakemake.common import NOTHING_TO_BE_DONE_MSG
from tqdm import tqdm

from reversal_invariance.console import logs
from reversal_invariance.console.display import Display, say
from reversal_invariance.console.launching import PLAIN_OUTPUT
from reversal_invariance.study.effort import LAUNCH, Efforts

# Of what Snakemake says before the first job, this tells a user nothing.
ROUTINE = ("host:", "Assuming unrestricted", "Building DAG", "Using shell", "Conda environments: ignored")


def is_console_ours():
    """Not where the user has chosen some output, or another workflow includes this one."""
    output = workflow.output_settings
    chosen = output.verbose or output.quiet or output.printshellcmds or output.log_handler_settings
    return (
        workflow.is_main_process
        and Path(workflow.main_snakefile).resolve() == ROOT / "Snakefile"
        and not (chosen or os.environ.get(PLAIN_OUTPUT))
        and not (
            output.dryrun or workflow.execution_settings and workflow.execution_settings.no_hooks
        )
    )


class Console(logging.Handler):
    """Takes the place of Snakemake's handler for the terminal, and passes some records on to it."""

    def __init__(self, original):
        super().__init__()
        self.original, self.display = original, None
        self.jobs, self.said, self.has_failed = {}, set(), False

    def start(self, logfiles):
        self.jobs = {workflow.dag.jobid(job): job for job in workflow.dag.needrun_jobs()}
        self.logfiles, efforts = logfiles, Efforts(study)
        weights = {number: self.weigh(job, efforts) for number, job in self.jobs.items()}
        self.display = Display(weights, lambda number: logs.share_done(self.tail(number, 500)))
        atexit.register(self.display.close)

    def weigh(self, job, efforts):
        """What runs last runs alone, and so counts for every core."""
        if key := job.wildcards.get("key"):
            return efforts.of(study.request(key), int(job.wildcards.get("seed", 0))).seconds
        return efforts.of_figures() if job.rule.name == "plot" else LAUNCH

    def tail(self, number, *size):
        return "".join(logs.tail_of(Path(log), *size) for log in self.jobs[number].log)

    def say_once(self, text):
        if text not in self.said:
            self.said.add(text)
            say(text)

    def finished(self, number):
        """Jobs that fill the store are many. The others print what the user asked for."""
        self.display.finish(number)
        job = self.jobs[number]
        if job.wildcards.get("key"):
            for caution in logs.cautions_in(self.tail(number)):
                self.say_once(caution)
        elif text := "".join(Path(log).read_text() for log in job.log if Path(log).exists()):
            say(text.rstrip())

    def failed(self, record):
        self.has_failed = True
        self.display.running.discard(record.jobid)
        told = (record.rule_msg or "").strip()
        cause = logs.cause_in(self.tail(record.jobid)) or f"Error: a job stopped. {told}".strip()
        if cause not in self.said and not interrupted.is_set():
            self.say_once(cause)
            say(f"That was in a job of the rule {record.rule_name}. See {', '.join(record.log)}")

    def is_news(self, record, event):
        text = record.getMessage()
        if record.levelno < logging.WARNING:
            return not (self.display or event or text.startswith(ROUTINE))
        if record.levelno < logging.ERROR:
            return text not in self.said
        return not (self.has_failed or interrupted.is_set() or "CalledProcessError" in text)

    def emit(self, record):
        event = str(getattr(record, "event", None) or "")
        if self.display and event == "job_started":
            self.display.running.update(self.jobs.keys() & record.jobs)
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
