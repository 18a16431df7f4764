"""The shape of a model."""

import json
from dataclasses import dataclass, field
from typing import Annotated, Any

from reversal_invariance.models.register import FAMILIES, SCHEMES, TRANSFORMER, family_of
from reversal_invariance.models.user_code import CLASS
from reversal_invariance.settings import Count, Limit, OneOf, Positive, Setting, whole

# The standard deviation of the initial weights of GPT-2.
GPT2_STD = 0.02
DIMENSIONS = ("layers", "width", "heads")

Positions = Annotated[str, OneOf(SCHEMES)]
Context = Annotated[int, whole(8, 16_384)]


def _is_plain(value: Any) -> bool:
    try:
        return bool(json.loads(json.dumps(value, allow_nan=False)) == value)
    except TypeError:
        return False


@dataclass(frozen=True, kw_only=True)
class Shape:
    """What a size says of its models, beside their dimensions. `Architecture` inherits it."""

    family: Annotated[
        str,
        Limit(
            f"{', '.join(FAMILIES)}, or a class of your own as `module:Class`",
            pattern=rf"^({'|'.join(FAMILIES)}|{CLASS})$",
        ),
        Setting("The [kind of model](../docs/own-models.md#a-model)."),
    ] = TRANSFORMER
    recipe: Annotated[
        str,
        OneOf(["modern", "shift", "gpt2"]),
        Setting(
            "For `transformer`. `shift` adds token shift to `modern`, and learns faster. `gpt2` is "
            "a plain GPT-2 block with AdamW; see "
            "[recipes](../docs/method.md#model-and-recipes). With `learned` positions it is GPT-2 "
            "as published, without dropout.",
        ),
    ] = "shift"
    config: Annotated[
        dict[str, Any],
        Limit("a mapping of names to numbers, text, lists or mappings", _is_plain),
        Setting("For `transformers`, its config with `model_type`. For your own class, anything."),
    ] = field(default_factory=dict)


@dataclass(frozen=True)
class Size(Shape):
    layers: Annotated[
        Annotated[int, whole(1, 256)] | None, Setting("Transformer blocks, or recurrent layers.")
    ] = None
    width: Annotated[
        Annotated[int, whole(2, 16_384)] | None,
        Setting("Of the hidden state. In a `transformer`, a multiple of `heads`."),
    ] = None
    heads: Annotated[
        Count | None, Setting("Attention heads. Rotary ones need an even width each.")
    ] = None
    learning_rate_scale: Annotated[Positive, Setting("Multiplies this size's learning rates.")] = 1


@dataclass(frozen=True)
class Architecture(Shape):
    """A dimension that its family does not use is 0, and such a position scheme is empty."""

    layers: int
    width: int
    heads: int
    positions: str
    context: int
    tied: bool = False
    code: str = ""  # a digest of the user's module

    @property
    def head_width(self) -> int:
        return self.width // self.heads

    @property
    def training_recipe(self) -> str:
        return family_of(self.family).recipe or self.recipe

    @property
    def is_external(self) -> bool:
        return family_of(self.family).is_external
