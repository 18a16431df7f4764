"""Settings of the tokenizer stage. config/README.md explains each field."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TokenizerSettings:
    vocab_size: int
    training_mb: float
