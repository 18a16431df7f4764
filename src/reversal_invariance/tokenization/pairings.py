"""The ways to obtain a reversed tokenizer from a corpus."""

from collections.abc import Callable, Sequence
from functools import partial

from reversal_invariance.corpus.reversal import reverse
from reversal_invariance.errors import StudyError
from reversal_invariance.tokenization.bpe import (
    BYTE_TOKENS,
    Merge,
    byte_level,
    character_level,
    learn_merges,
)
from reversal_invariance.tokenization.pair import Pair
from reversal_invariance.tokenization.pieces import GPT2, GPT2_MIRRORED


def _retrained(pattern: str, texts: Sequence[str], alphabet: str, vocab_size: int) -> Pair:
    """Byte-level BPE, trained once on D and once on T(D) with the given pre-tokenizer."""
    count = vocab_size - BYTE_TOKENS
    forward = learn_merges(byte_level([], GPT2), texts, count)
    backward = learn_merges(byte_level([], pattern), [reverse(text) for text in texts], count)
    return Pair(byte_level(forward, GPT2), byte_level(backward, pattern))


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


def _exact(texts: Sequence[str], alphabet: str, vocab_size: int) -> Pair:
    """Character-level BPE trained on D, and its mirror image."""
    room = vocab_size - BYTE_TOKENS
    # A large alphabet may take half of the room. Past that it enlarges the vocabulary.
    count = max(room - sum(not letter.isascii() for letter in alphabet), room // 2)
    asked = 2 * count
    while True:
        learned = learn_merges(character_level([], GPT2, alphabet), texts, asked)
        merges = order_free(learned)[:count]
        if len(merges) == count or len(learned) < asked:
            break
        asked *= 2
    return Pair(
        character_level(merges, GPT2, alphabet),
        character_level(mirror_merges(merges), GPT2_MIRRORED, alphabet),
    )


PAIRINGS: dict[str, Callable[[Sequence[str], str, int], Pair]] = {
    "standard": partial(_retrained, GPT2),
    "symmetric": partial(_retrained, GPT2_MIRRORED),
    "exact": _exact,
}


def train_pair(pairing: str, texts: Sequence[str], alphabet: str, vocab_size: int) -> Pair:
    pair = PAIRINGS[pairing](texts, alphabet, vocab_size)
    reached = min(pair.forward.get_vocab_size(), pair.reversed.get_vocab_size())
    if reached < vocab_size:
        raise StudyError(
            f"The corpus is too small for `tokenizer.vocab_size` {vocab_size}: its training text "
            f"gives the {pairing} pair only {reached} tokens. Lower `tokenizer.vocab_size`, "
            "raise `tokenizer.training_mb`, or add text."
        )
    return pair
