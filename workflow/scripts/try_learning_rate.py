from dataclasses import replace
from pathlib import Path
from statistics import fmean

from reversal_invariance.command import run
from reversal_invariance.storage import write_record
from reversal_invariance.tokenization.windows import read_windows
from reversal_invariance.training.engine import is_first_rank
from reversal_invariance.training.job import resumable
from reversal_invariance.training.pair import train_pair
from reversal_invariance.training.settings import Evaluation, Job


def main(job: Job, windows: Path, threads: int, factor: float, record: Path) -> None:
    """Train a pair with its rates multiplied, and keep only its mean validation loss."""
    job = replace(
        job,
        training=replace(
            job.training, learning_rate_scale=factor * job.training.learning_rate_scale
        ),
        # One careful measurement, in place of a curve and a test.
        evaluation=Evaluation(1, validation_windows=job.evaluation.test_windows, test_windows=1),
    )
    title = "{corpus} {size}".format_map(job.labels) + f" factor {factor:g}"
    with resumable(record, job, read_windows(windows), threads) as setting:
        runs = [measured for _, measured in train_pair(job.architecture, setting, title)]
        losses = [m["curve"][-1]["bits_per_byte"] for m in runs if m["status"] == "finished"]
        loss = fmean(losses) if len(losses) == len(runs) else None
        if is_first_rank():
            write_record(record, job.labels | {"factor": factor, "bits_per_byte": loss})


if __name__ == "__main__":
    run(main)
