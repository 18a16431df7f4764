from pathlib import Path

from reversal_invariance.command import run
from reversal_invariance.environment import describe_environment
from reversal_invariance.model.weights import save_model
from reversal_invariance.storage import write_record
from reversal_invariance.tokenization.windows import read_windows
from reversal_invariance.training.engine import is_first_rank
from reversal_invariance.training.job import resumable
from reversal_invariance.training.pair import train_pair
from reversal_invariance.training.settings import Job


def main(job: Job, windows: Path, threads: int, weights: list[Path], record: Path) -> None:
    """Train a forward and a reversed model as a fair pair."""
    with resumable(record, job, read_windows(windows), threads) as setting:
        trained = list(train_pair(job.architecture, setting, job.title))
        if not is_first_rank():
            return
        runs, curves = [], []
        for path, (model, measured) in zip(weights, trained, strict=True):
            save_model(model, path)
            key = job.labels | {"seed": job.seed, "direction": measured["direction"]}
            curves += [key | point for point in measured.pop("curve")]
            runs.append(key | measured)
        write_record(
            record, {"runs": runs, "curves": curves, "environment": describe_environment()}
        )


if __name__ == "__main__":
    run(main)
