import torch

from reversal_invariance.errors import StudyError
from reversal_invariance.models.building import build_network
from reversal_invariance.models.cost import Counts
from reversal_invariance.models.validation import validate
from reversal_invariance.store.paths import Store
from reversal_invariance.store.requests import FamilyRequest
from reversal_invariance.study.command import run

_VOCAB_SIZE = 101


def main(study: str, request: FamilyRequest) -> None:
    """Refuse a model that cannot make a fair pair, and count the parameters of one that can."""
    shape = request.architecture
    torch.manual_seed(0)
    try:
        models = [build_network(shape, size) for size in (_VOCAB_SIZE, _VOCAB_SIZE + 1)]
        smaller, larger = (sum(weight.numel() for weight in m.parameters()) for m in models)
        del models[1]
        validate(models[0])
    except StudyError as error:
        name = shape.config.get("model_type", "")
        raise StudyError(f"The family {f'{shape.family} {name}'.strip()}: {error}") from None
    per_token = larger - smaller
    counts = Counts(smaller - per_token * _VOCAB_SIZE, per_token, models[0].width)
    Store(study).write_rows(request, counts._asdict())


if __name__ == "__main__":
    run(main)
