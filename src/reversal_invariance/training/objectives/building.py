"""Builds the objective that a config names."""

import torch

from reversal_invariance.errors import StudyError
from reversal_invariance.imports import load
from reversal_invariance.models.network import Network
from reversal_invariance.models.user_code import user_class
from reversal_invariance.training.objectives.objective import Objective, ObjectiveSetup
from reversal_invariance.training.objectives.register import NLL, OBJECTIVES
from reversal_invariance.training.objectives.settings import ObjectiveSettings
from reversal_invariance.training.objectives.units import Reverser
from reversal_invariance.windows.files import Windows

_WINDOWS_TO_TRY = 4096


def objective_class(kind: str) -> type[Objective]:
    if kind in OBJECTIVES:
        ours: type[Objective] = load(OBJECTIVES[kind].place)
        return ours
    return user_class(kind, Objective)


def build_objective(
    settings: ObjectiveSettings, model: Network, windows: Windows, direction: str
) -> Objective | None:
    """None for plain NLL, which has a faster path of its own."""
    if settings.kind == NLL:
        return None
    reverse = Reverser(windows, settings.unit, direction)
    sample = torch.tensor(windows.sample("train", direction, _WINDOWS_TO_TRY))
    if reverse(sample).equal(sample):
        raise StudyError(
            f"Reversing by {settings.unit} changes no window, since none holds two whole ones. "
            "Use a longer context, or a smaller `unit`."
        )
    shape = (model.width, model.vocab_size)
    setup = ObjectiveSetup(settings.weight or 0.0, settings.order, *shape, reverse, settings)
    return objective_class(settings.kind)(setup)
