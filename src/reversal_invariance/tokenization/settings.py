"""Settings of the tokenizer stage. config/README.md explains each field."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TokenizerSettings:
    vocab_size: int
    training_mb: float


@dataclass(frozen=True)
class StabilitySweep:
    vocab_sizes: list[int]
    training_mb: list[float]


# The pairings that each reversal unit allows, ending with the one to train with by default.
PAIRINGS_OF_UNIT = {
    "codepoint": ("standard", "symmetric", "exact"),
    "grapheme": ("standard", "symmetric"),
    "word": ("standard", "symmetric"),
    "token": ("shared",),
}
# These satisfy Eq. 3 by construction.
STABLE_PAIRINGS = ("exact", "shared")
