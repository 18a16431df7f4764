"""The ways to obtain a reversed tokenizer from a corpus."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tokenizers import Tokenizer, decoders, models

from reversal_invariance.corpus.reversal import reverse
from reversal_invariance.errors import StudyError
from reversal_invariance.tokenization.bpe import Merge, byte_level, character_level, learn_merges
from reversal_invariance.tokenization.pair import TokenizerPair
from reversal_invariance.tokenization.pieces import PATTERNS, Segmentation
from reversal_invariance.tokenization.settings import (
    BYTE_TOKENS,
    CHARACTERS,
    SPACE_BEFORE,
    exact_merges,
)


class Lesson(NamedTuple):
    """What a pair is learned from."""

    texts: Sequence[str]
    alphabet: str  # of the whole corpus
    reversal: str
    patterns: Segmentation


def _byte_levels(pattern: str, texts: Sequence[str], sizes: Sequence[int]) -> list[Tokenizer]:
    """BPE is greedy, so a smaller vocabulary is a prefix of the largest one's merges."""
    merges = learn_merges(byte_level([], pattern), texts, max(sizes) - BYTE_TOKENS)
    return [byte_level(merges[: size - BYTE_TOKENS], pattern) for size in sizes]


def _retrained(pattern: str, lesson: Lesson, sizes: Sequence[int]) -> list[TokenizerPair]:
    """Byte-level BPE, trained once on D, and once on T(D) with the given pre-tokenizer."""
    texts, _, reversal, patterns = lesson
    forward = _byte_levels(patterns.forward, texts, sizes)
    backward = _byte_levels(pattern, [reverse(text, reversal) for text in texts], sizes)
    return [
        TokenizerPair(one, other, reversal) for one, other in zip(forward, backward, strict=True)
    ]


def _standard(lesson: Lesson, sizes: Sequence[int]) -> list[TokenizerPair]:
    return _retrained(lesson.patterns.forward, lesson, sizes)


def _symmetric(lesson: Lesson, sizes: Sequence[int]) -> list[TokenizerPair]:
    _, mirrored, by_word = lesson.patterns
    return _retrained(by_word if lesson.reversal == "word" else mirrored, lesson, sizes)


def _shared(lesson: Lesson, sizes: Sequence[int]) -> list[TokenizerPair]:
    return [
        TokenizerPair(tokenizer, tokenizer, lesson.reversal)
        for tokenizer in _byte_levels(lesson.patterns.forward, lesson.texts, sizes)
    ]


def order_free(merges: Sequence[Merge]) -> list[Merge]:
    """Keep the merges whose effect does not depend on which end of a piece BPE starts from.

    A merge of a token with itself does: `000` becomes `00 0` from either end. So does a second
    way to make a token, which can wake an earlier merge halfway through a later one.
    """
    made: set[str] = set()
    kept = []
    for left, right in merges:
        available = all(len(part) == 1 or part in made for part in (left, right))
        if available and left != right and left + right not in made:
            made.add(left + right)
            kept.append((left, right))
    return kept


def mirror_merges(merges: Sequence[Merge]) -> list[Merge]:
    return [(right[::-1], left[::-1]) for left, right in merges]


def _exact(lesson: Lesson, sizes: Sequence[int]) -> list[TokenizerPair]:
    """Character-level BPE trained on D, and its mirror image."""
    texts, alphabet, _, patterns = lesson
    counts = [exact_merges(size, alphabet) for size in sizes]
    asked = 2 * max(counts)
    while True:
        learned = learn_merges(character_level([], patterns.forward, alphabet), texts, asked)
        merges = order_free(learned)
        if len(merges) >= max(counts) or len(learned) < asked:
            break
        asked *= 2
    return [
        TokenizerPair(
            character_level(merges[:count], patterns.forward, alphabet),
            character_level(mirror_merges(merges[:count]), patterns.mirrored, alphabet),
        )
        for count in counts
    ]


# Each gives a pair for every vocabulary size.
PAIRINGS: dict[str, Callable[[Lesson, Sequence[int]], list[TokenizerPair]]] = {
    "standard": _standard,
    "symmetric": _symmetric,
    "exact": _exact,
    "shared": _shared,
}


def reaches(pair: TokenizerPair) -> int:
    """The size of the smaller vocabulary."""
    return int(min(pair.forward.get_vocab_size(), pair.reversed.get_vocab_size()))


def train_tokenizers(
    pairing: str,
    texts: Sequence[str],
    alphabet: str,
    vocab_size: int,
    reversal: str = "codepoint",
    segmentation: str = SPACE_BEFORE,
) -> TokenizerPair:
    patterns = PATTERNS[segmentation]
    if segmentation == CHARACTERS:
        tokenizer = character_level([], patterns.forward, alphabet)
        return TokenizerPair(tokenizer, tokenizer, reversal)
    (pair,) = PAIRINGS[pairing](Lesson(texts, alphabet, reversal, patterns), [vocab_size])
    if reaches(pair) < vocab_size:
        raise StudyError(
            f"The corpus is too small for `tokenizer.vocab_size` {vocab_size}: its training text "
            f"gives the {pairing} pair only {reaches(pair)} tokens. Lower `tokenizer.vocab_size`, "
            "raise `tokenizer.training_mb`, or add text."
        )
    return pair


def symbol_pair(alphabet: str) -> TokenizerPair:
    """For synthetic sources: symbol i is token i. Merges would hide the known answers."""
    tokenizer = Tokenizer(models.BPE({letter: i for i, letter in enumerate(alphabet)}, []))
    tokenizer.decoder = decoders.Fuse()
    return TokenizerPair(tokenizer, tokenizer)
