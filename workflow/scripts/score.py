import torch

from reversal_invariance.measurement.scores import score
from reversal_invariance.store.paths import Store
from reversal_invariance.store.requests import ScoreRequest
from reversal_invariance.study.command import run


def main(study: str, request: ScoreRequest, seed: int, threads: int) -> None:
    """Score stored weights on held-out text, or on their task."""
    torch.set_num_threads(threads)
    store = Store(study)
    store.write_rows(request, score(store, request, seed), seed)


if __name__ == "__main__":
    run(main)
