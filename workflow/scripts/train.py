import torch

from reversal_invariance.store.obtaining import obtain
from reversal_invariance.store.paths import Store
from reversal_invariance.store.requests import RunRequest
from reversal_invariance.study.command import run


def main(study: str, request: RunRequest, seed: int, threads: int, title: str) -> None:
    """Train a pair, a twin or a model on a task, unless the store has it."""
    torch.set_num_threads(max(1, threads // request.training.devices))
    obtain(Store(study), request, seed, title)


if __name__ == "__main__":
    run(main)
