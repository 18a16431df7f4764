import torch

from reversal_invariance.measurement.pretrained.scoring import score
from reversal_invariance.store.paths import Store
from reversal_invariance.store.requests import PretrainedRequest
from reversal_invariance.study.command import run


def main(study: str, request: PretrainedRequest, threads: int) -> None:
    """Score a published model, or a pair of them, on a corpus's test text."""
    torch.set_num_threads(threads)
    store = Store(study)
    store.write_rows(request, score(store, request))


if __name__ == "__main__":
    run(main)
