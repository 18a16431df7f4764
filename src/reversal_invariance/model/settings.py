"""The shape of a model."""

from dataclasses import dataclass

POSITIONS = ("none", "learned", "sinusoidal", "rotary", "alibi", "relative")
# The standard deviation of the initial weights of GPT-2.
GPT2_STD = 0.02


@dataclass(frozen=True)
class Architecture:
    layers: int
    width: int
    heads: int
    positions: str
    context: int
    tied: bool = False
    recipe: str = "modern"

    @property
    def head_width(self) -> int:
        return self.width // self.heads
