"""Text as a stream of characters, tokens, words or sentences."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray
from tokenizers import Tokenizer

from reversal_invariance.tokenization.bpe import encode
from reversal_invariance.tokenization.spelling import token_bytes

END = 0
_DOCUMENTS_AT_ONCE = 64
_SENTENCE_CLASSES = 32
_CLOSERS = r"""["'\p{Pe}\p{Pf}]{0,4}"""
_SENTENCE_END = regex.compile(rf"(?<=\p{{Sentence_Terminal}}{_CLOSERS})\s+|(?<=[。！？])|\n\s*\n")
# In scripts without spaces, one character stands in for a word.
_FIRST_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Khmer}]|\w+")


class Stream(NamedTuple):
    """Documents in a row, each followed by END. Symbol i is `names[i]`."""

    symbols: NDArray[np.unsignedinteger]
    names: list[str]

    def reversed(self) -> "Stream":
        return Stream(np.roll(self.symbols[::-1], -1), self.names)

    def shuffled(self) -> "Stream":
        """Each document in a random order, which makes it reversible and keeps its symbols."""
        symbols, generator = self.symbols.copy(), np.random.default_rng(0)
        ends = np.flatnonzero(symbols == END)
        for start, end in zip([0, *(ends[:-1] + 1)], ends, strict=True):
            generator.shuffle(symbols[start:end])
        return Stream(symbols, self.names)


def _stream(documents: Iterable[NDArray[np.integer]], names: Sequence[str]) -> Stream:
    """`documents` hold indices into `names`."""
    dtype = np.min_scalar_type(len(names))
    parts = [np.append(document + 1, END).astype(dtype) for document in documents]
    return Stream(np.concatenate(parts), ["", *names])


def numbered(documents: Iterable[Iterable[Hashable]]) -> Stream:
    index: dict[Hashable, int] = defaultdict(lambda: len(index))
    ids = [np.array([index[name] for name in names], dtype=np.int32) for names in documents]
    return _stream(ids, list(map(str, index)))


def characters(texts: Sequence[str]) -> Stream:
    alphabet = sorted(set().union(*texts))
    index = np.zeros(ord(alphabet[-1]) + 1, dtype=np.int32)
    index[list(map(ord, alphabet))] = np.arange(len(alphabet))
    return _stream((index[np.frombuffer(t.encode("utf-32-le"), "<u4")] for t in texts), alphabet)


def tokens(texts: Sequence[str], tokenizer: Tokenizer) -> Stream:
    starts = range(0, len(texts), _DOCUMENTS_AT_ONCE)
    encoded = (ids for i in starts for ids in encode(tokenizer, texts[i : i + _DOCUMENTS_AT_ONCE]))
    return _stream(encoded, [t.decode(errors="backslashreplace") for t in token_bytes(tokenizer)])


def words(texts: Sequence[str]) -> Stream:
    return numbered(text.split() for text in texts)


def sentences(texts: Sequence[str]) -> Stream:
    """Sentences hardly ever repeat, so each is known by its first word, if that is a common one.

    Merging symbols can only lower a divergence, so this understates that of whole sentences.
    """
    starts = [
        [found[0].lower() for s in _SENTENCE_END.split(text) if (found := _FIRST_WORD.search(s))]
        for text in texts
    ]
    counts = Counter(word for document in starts for word in document)
    common = {word for word, _ in counts.most_common(_SENTENCE_CLASSES)}
    return numbered([f"{word}…" if word in common else "…" for word in words] for words in starts)


READERS = {"character": characters, "word": words, "sentence": sentences}
