from pathlib import Path
from typing import Any

import torch

from reversal_invariance.command import run
from reversal_invariance.model.settings import Architecture
from reversal_invariance.model.weights import save_model
from reversal_invariance.storage import write_record
from reversal_invariance.tokenization.windows import read_windows
from reversal_invariance.training.pair import train_pair, train_twin
from reversal_invariance.training.run import Setting
from reversal_invariance.training.settings import Evaluation, Training


def main(
    windows: Path,
    architecture: Architecture,
    training: Training,
    evaluation: Evaluation,
    seed: int,
    threads: int,
    labels: dict[str, Any],
    weights: list[Path],
    metrics: Path,
) -> None:
    """Train a forward and a reversed model as a fair pair, or with no `weights` a forward twin."""
    torch.set_num_threads(threads)
    title = " ".join([*map(str, labels.values()), f"seed {seed}"])
    setting = Setting(read_windows(windows), training, evaluation, seed)
    if not weights:
        twin = train_twin(architecture, setting, f"{title} twin")
        write_record(metrics, {"twins": [labels | {"seed": seed} | twin]})
        return
    trained = train_pair(architecture, setting, title)
    runs, curves = [], []
    for path, (model, measured) in zip(weights, trained, strict=True):
        save_model(model, path)
        key = labels | {"seed": seed, "direction": measured["direction"]}
        curves += [key | point for point in measured.pop("curve")]
        runs.append(key | measured)
    write_record(metrics, {"runs": runs, "curves": curves})


if __name__ == "__main__":
    run(main)
