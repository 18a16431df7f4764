from pathlib import Path

from reversal_invariance.command import run
from reversal_invariance.environment import describe_environment
from reversal_invariance.storage import write_record
from reversal_invariance.tokenization.windows import read_windows
from reversal_invariance.training.engine import is_first_rank
from reversal_invariance.training.job import resumable
from reversal_invariance.training.pair import train_twin
from reversal_invariance.training.settings import Job


def main(job: Job, windows: Path, threads: int, record: Path) -> None:
    """Train a second forward model, for the null."""
    with resumable(record, job, read_windows(windows), threads) as setting:
        measured = train_twin(job.architecture, setting, f"{job.title} twin")
        if is_first_rank():
            twin = job.labels | {"seed": job.seed} | measured
            write_record(record, {"twins": [twin], "environment": describe_environment()})


if __name__ == "__main__":
    run(main)
