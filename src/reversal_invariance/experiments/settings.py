"""Settings of the tasks. config/README.md explains each field. Imports nothing heavy."""

from dataclasses import dataclass

TREATMENTS = ("forward", "reversed", "mixed", "entities")
FORMATS = ("in-order", "reversed", "after", "absent")
# For each kind of problem, the format in which every value follows from the one before.
EASY_FORMAT = {"chain": "in-order", "back-substitution": "reversed"}
PHRASINGS = 4
WALK_CONTEXT = 16


@dataclass(frozen=True)
class FactSettings:
    facts: int
    name_tokens: int
    syllables: int

    @property
    def context(self) -> int:
        return 2 * self.name_tokens + 3

    @property
    def vocab_size(self) -> int:
        return self.name_tokens * self.syllables + 2 * PHRASINGS + 2


@dataclass(frozen=True)
class ProblemSettings:
    modulus: int
    lengths: list[int]
    questions: int
    problems: int

    @property
    def context(self) -> int:
        return 2 * max(self.lengths) + 3

    @property
    def vocab_size(self) -> int:
        """Values, sums, products, three signs and the boundary token."""
        return self.modulus + (self.modulus - 1) + (self.modulus - 2) + 4
