"""Settings of the tokenizer stage."""

from dataclasses import dataclass
from typing import Annotated

from reversal_invariance.settings import (
    Flag,
    Megabytes,
    OneOf,
    Setting,
    Text,
    Values,
    listed,
    whole,
)

# Raise these when a change gives other tokenizers or another π, or other rows of
# tokenizers.csv, violations.csv and convergence.csv.
REVISION = 2
STABILITY_REVISION = 1

# Each has its patterns in pieces.py.
SPACE_BEFORE, SPACE_AFTER, CHARACTERS = "space-before", "space-after", "characters"
SEGMENTATIONS = (SPACE_BEFORE, SPACE_AFTER, "space-alone", CHARACTERS)

BYTE_TOKENS = 256

VocabSize = Annotated[int, whole(BYTE_TOKENS, 500_000)]
Segmentation = Annotated[str, OneOf(SEGMENTATIONS)]


def beyond_ascii(alphabet: str) -> int:
    return sum(not letter.isascii() for letter in alphabet)


def exact_merges(size: int, alphabet: str) -> int:
    """A large alphabet may take half of the exact pair's room. Past that it enlarges the pair."""
    return max(size - BYTE_TOKENS - beyond_ascii(alphabet), (size - BYTE_TOKENS) // 2)


@dataclass(frozen=True)
class TokenizerSettings:
    vocab_size: Annotated[
        VocabSize,
        Setting(
            "Tokens in each tokenizer. A large alphabet "
            "[enlarges the exact pair](../docs/tokenizers.md#the-exact-pair)."
        ),
    ] = 512
    training_mb: Annotated[
        Megabytes,
        Setting("How much of the training split they learn from, spread evenly through it."),
    ] = 4
    pretrained: Annotated[
        Text | None,
        Setting(
            "[A published tokenizer](../docs/own-models.md#a-tokenizer) to use in their place: a "
            "name on the Hugging Face Hub, or a folder. Reversal is then by token."
        ),
    ] = None
    revision: Annotated[Text | None, Setting("A branch, tag or commit of `pretrained`.")] = None
    path: Annotated[Text | None, Setting("The same, from a `tokenizer.json`.")] = None
    segmentation: Annotated[
        Segmentation,
        Setting("[Where a space goes](../docs/tokenizers.md#segmentations) in the forward text."),
    ] = SPACE_BEFORE
    resample: Annotated[
        Flag,
        Setting(
            "Whether each seed of a crossed cell learns its tokenizers from [a sample of its "
            "own](../docs/method.md#what-an-interval-covers), so that intervals cover that choice.",
            no_axis="says what an interval covers, and holds for the whole study",
        ),
    ] = True

    @property
    def is_external(self) -> bool:
        return bool(self.pretrained or self.path)

    def uses(self, name: str) -> bool:
        """Whether that setting has a say. Single characters leave nothing to learn."""
        if name in ("vocab_size", "training_mb"):
            return not self.is_external and self.segmentation != CHARACTERS
        return name != "segmentation" or not self.is_external


@dataclass(frozen=True)
class StabilitySweep:
    vocab_sizes: Annotated[Values[VocabSize], Setting("The vocabularies.")] = listed(
        512, 2048, 8192
    )
    training_mb: Annotated[Values[Megabytes], Setting("The amounts of training text.")] = listed(
        0.25, 1, 4
    )


# The pairings that each unit of reversal allows, ending with the one to train with by default.
PAIRINGS_OF_REVERSAL = {
    "codepoint": ("standard", "symmetric", "exact"),
    "grapheme": ("standard", "symmetric"),
    "word": ("standard", "symmetric"),
    "token": ("shared",),
}
# These satisfy Eq. 3 by construction.
STABLE_PAIRINGS = ("exact", "shared")
# A cell with the exact pair of the text, and that of its reversal.
CROSSED = "crossed"
# In these cells, the two runs of a pair read the same tokens.
MIRRORED_PAIRINGS = (*STABLE_PAIRINGS, CROSSED)
