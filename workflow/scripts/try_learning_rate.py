from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

import torch

from reversal_invariance.command import run
from reversal_invariance.model.settings import Architecture
from reversal_invariance.storage import write_record
from reversal_invariance.tokenization.windows import read_windows
from reversal_invariance.training.pair import train_pair
from reversal_invariance.training.run import Setting
from reversal_invariance.training.settings import Evaluation, Training


def main(
    windows: Path,
    factor: float,
    architecture: Architecture,
    training: Training,
    evaluation: Evaluation,
    seed: int,
    threads: int,
    labels: dict[str, Any],
    trial: Path,
) -> None:
    """Train a pair with its rates multiplied, and keep only its mean validation loss."""
    torch.set_num_threads(threads)
    training = replace(training, learning_rate_scale=factor * training.learning_rate_scale)
    # One careful measurement, in place of a curve and a test.
    evaluation = Evaluation(points=1, validation_windows=evaluation.test_windows, test_windows=1)
    setting = Setting(read_windows(windows), training, evaluation, seed)
    title = "{corpus} {size}".format_map(labels) + f" factor {factor:g}"
    runs = [measured for _, measured in train_pair(architecture, setting, title)]
    finished = all(measured["status"] == "finished" for measured in runs)
    loss = fmean(measured["curve"][-1]["bits_per_byte"] for measured in runs) if finished else None
    write_record(trial, labels | {"factor": factor, "bits_per_byte": loss})


if __name__ == "__main__":
    run(main)
