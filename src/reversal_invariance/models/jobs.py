"""Refuses an external model that cannot make a fair pair, and counts its parameters."""

import torch

from reversal_invariance.errors import StudyError
from reversal_invariance.models.building import build_network
from reversal_invariance.models.cost import Counts
from reversal_invariance.models.requests import FamilyRequest
from reversal_invariance.models.validation import validate
from reversal_invariance.store.folder import Store

_VOCAB_SIZE = 101


def validate_family(store: Store, request: FamilyRequest) -> None:
    shape = request.architecture
    torch.manual_seed(0)
    try:
        models = [build_network(shape, size) for size in (_VOCAB_SIZE, _VOCAB_SIZE + 1)]
        smaller, larger = (sum(weight.numel() for weight in m.parameters()) for m in models)
        del models[1]
        validate(models[0])
    except StudyError as error:
        raise StudyError(f"The family {request.label}: {error}") from None
    per_token = larger - smaller
    counts = Counts(smaller - per_token * _VOCAB_SIZE, per_token, models[0].width)
    store.write_rows(request, counts._asdict())
