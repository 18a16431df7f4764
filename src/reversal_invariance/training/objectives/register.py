"""The objectives that need no module of the user's."""

from typing import NamedTuple

NLL = "nll"


class Kind(NamedTuple):
    place: str  # of its subclass of `Objective`
    keys: tuple[str, ...]  # the settings that it takes. A user's own takes them all.


OBJECTIVES = {
    NLL: Kind("training.objectives.objective:Objective", ()),
    "contrast": Kind("training.objectives.directional:Contrast", ("weight", "unit")),
    "divergence": Kind("training.objectives.directional:Divergence", ("weight", "order")),
}
