"""Builds a model of any family."""

from reversal_invariance.errors import StudyError
from reversal_invariance.imports import load, require_transformers
from reversal_invariance.models.network import Network
from reversal_invariance.models.register import FAMILIES, STOCK
from reversal_invariance.models.settings import Architecture
from reversal_invariance.models.user_code import code_digest, module_file, user_class


def _class_of(shape: Architecture) -> type[Network]:
    if shape.family == STOCK:
        require_transformers(f"The family {STOCK}")
    if shape.family in FAMILIES:
        ours: type[Network] = load(FAMILIES[shape.family].place)
        return ours
    if code_digest(file := module_file(shape.family, "family")) != shape.code:
        raise StudyError(
            f"{file} is not the code that this run of {shape.family} is for. Restore that code, "
            "or run the workflow again, which trains the new one."
        )
    return user_class(shape.family, Network)


def build_network(shape: Architecture, vocab_size: int) -> Network:
    return _class_of(shape)(shape, vocab_size)
