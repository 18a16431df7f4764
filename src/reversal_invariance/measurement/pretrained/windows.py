"""Cuts test text into windows of a published model's own tokens, as a study cuts its own."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reversal_invariance.tokenization.bpe import Ids
from reversal_invariance.tokenization.pair import TokenizerPair
from reversal_invariance.tokenization.spelling import token_bytes
from reversal_invariance.windows.edges import find_edges
from reversal_invariance.windows.files import PADDING, Windows
from reversal_invariance.windows.packing import pack_blocks


@dataclass(frozen=True)
class PublishedPair(TokenizerPair):
    """Tokenizers as their models know them, which may put a space in front of a text.

    That space is no byte of the text. So each token has a second id, `size` higher, that stands
    for it at the start of such a text, and spells one byte less.
    """

    @cached_property
    def _own_spellings(self) -> list[list[bytes]]:
        return [token_bytes(self.forward), token_bytes(self.reversed)]

    @cached_property
    def size(self) -> int:
        return max(map(len, self._own_spellings))

    @cached_property
    def spellings(self) -> list[list[bytes]]:
        rows = [row + [b""] * (self.size - len(row)) for row in self._own_spellings]
        return [row + [token.removeprefix(b" ") for token in row] for row in rows]

    def _encode(self, side: int, texts: Sequence[str]) -> list[Ids]:
        encoded = super()._encode(side, texts)
        for ids, text in zip(encoded, texts, strict=True):
            if self.widths[side][ids].sum() > len(text.encode()):
                ids[0] += self.size
        return encoded

    def as_model_ids(self, tokens: Ids, boundary: int) -> Ids:
        own = np.where(tokens == self.vocab_size, boundary, tokens % self.size)
        return np.where(tokens == PADDING, PADDING, own)


def cut(pair: PublishedPair, blocks: Iterable[Sequence[str]], context: int) -> Windows:
    rows = []
    for both in pack_blocks(pair, blocks, context, apart=False):
        rows.append(row := np.full((2, context), PADDING, dtype=np.int32))
        row[0, : len(both[0])], row[1, : len(both[1])] = both
    ids, widths = np.arange(pair.vocab_size + 1), np.pad(pair.widths, [(0, 0), (0, 1)])
    return Windows({"test": np.array(rows)}, ids, widths, find_edges(pair.spellings[0]))
