"""The choice of an objective."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

from reversal_invariance.models.user_code import CLASS
from reversal_invariance.settings import Limit, OneOf, Order, Setting, changed, number
from reversal_invariance.training.objectives.register import NLL, OBJECTIVES

Weight = Annotated[float, number("a number, 0 or more, such as 0.1", ge=0)]


@dataclass(frozen=True)
class ObjectiveKind:
    kind: Annotated[
        str,
        Limit(
            f"{', '.join(OBJECTIVES)}, or a class of your own as `module:Class`",
            pattern=rf"^({'|'.join(OBJECTIVES)}|{CLASS})$",
        ),
        Setting("See [objectives](../docs/hypotheses.md#objectives)."),
    ]
    _: KW_ONLY
    unit: Annotated[
        str,
        OneOf(["token", "word", "sentence"]),
        Setting(
            "What `contrast` reverses. `word` and `sentence` need text under the `exact` or "
            "`shared` pairing."
        ),
    ] = "token"
    order: Annotated[Order, Setting("Tokens in the k-grams that `divergence` scores.")] = 4


@dataclass(frozen=True)
class ObjectiveSettings(ObjectiveKind):
    weight: Annotated[
        Weight | None, Setting("What its term counts for, beside the mean NLL of a token.")
    ] = None

    @property
    def name(self) -> str:
        """In tables: the kind, and the settings that are not at their defaults."""
        return "-".join(str(value) for key, value in changed(self).items() if key != "weight")

    @property
    def labels(self) -> dict[str, Any]:
        return {"objective": self.name, "weight": self.weight or 0.0}


PLAIN = ObjectiveSettings(NLL)
