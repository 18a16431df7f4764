"""A text that is easier forward by construction, and that BPE cuts as it does any other.

A sentence has five uniform symbols x, followed by y with y_i = x_i + x_(i−1) modulo 3, and x_0 = 0.
After Papadopoulos, Wenger and Hongler, "Arrows of Time for Large Language Models"
(arXiv 2401.17505).

The entropy is the same in both directions. Read forward, each y_i follows from two earlier symbols.
Read backward, x_5 is an alternating sum of all five y, and any four of them say nothing about it.
A model that learns sums of two, but not of five, so guesses six symbols of a sentence backward and
five forward. A forward reader needs the sum of five only where a window starts at x_5, and the
shorter sums that a window's edge calls for arise equally often in both directions. A model that
learns the sum of five has no such gap.

Each symbol has its own word for each place in the sentence, so a token shows where it stands. These
words are frequent, so BPE makes each one token first, whether it learns from the text or from its
reversal. The documents' titles are rare, and take up the other merges of a vocabulary of 512.
"""

from collections.abc import Iterator
from random import Random
from string import ascii_uppercase

from reversal_invariance.corpus.reading.columns import Row

# The controls' model shows no gap modulo 2, or with four symbols. Modulo 5 it stalls more often.
_STATES, _LENGTH = 3, 5
_DOCUMENTS, _SENTENCES_IN_A_DOCUMENT = 1000, 24
_TITLES, _LETTERS_IN_A_TITLE = 96, 5
# For each place in a sentence, the word of each symbol.
_WORDS = [
    [consonant + vowel + ending for vowel in "aei"]
    for ending, consonants in (("x", "bdfgh"), ("y", "jklmn"))
    for consonant in consonants
]


def _below(count: int, generator: Random) -> int:
    """Of the generator's methods, only `random` gives the same numbers in every Python."""
    return int(count * generator.random())


def _title(generator: Random) -> str:
    """No letter repeats, since the `exact` pairing drops the merge of a token with itself."""
    letters = list(ascii_uppercase)
    return "".join(letters.pop(_below(len(letters), generator)) for _ in range(_LETTERS_IN_A_TITLE))


def _sentence(generator: Random) -> str:
    x = [_below(_STATES, generator) for _ in range(_LENGTH)]
    y = [(symbol + before) % _STATES for symbol, before in zip(x, [0, *x[:-1]], strict=True)]
    return " ".join(words[symbol] for words, symbol in zip(_WORDS, x + y, strict=True)) + "."


def documents(_wheel: None, part: str) -> Iterator[Row]:
    """A document is a title and its sentences. The part `mirrored` has each one reversed."""
    generator = Random(0)
    titles = [_title(generator) for _ in range(_TITLES)]
    for index in range(_DOCUMENTS):
        sentences = (_sentence(generator) for _ in range(_SENTENCES_IN_A_DOCUMENT))
        text = " ".join([titles[index % _TITLES], *sentences])
        yield {"id": str(index), "text": text[::-1] if part == "mirrored" else text}
