"""A forward and a reversed tokenizer, used together."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from reversal_invariance.corpus.reversal import reverse
from reversal_invariance.tokenization.bpe import Ids, encode, token_bytes


@dataclass(frozen=True)
class Pair:
    """The paper's τ and τ_T."""

    forward: Tokenizer
    reversed: Tokenizer

    @classmethod
    def load(cls, forward: Path, reversed: Path) -> "Pair":
        return cls(Tokenizer.from_file(str(forward)), Tokenizer.from_file(str(reversed)))

    @property
    def vocab_size(self) -> int:
        return int(self.forward.get_vocab_size())

    @cached_property
    def widths(self) -> Ids:
        """Bytes in each token: one row for each direction."""
        sides = (self.forward, self.reversed)
        return np.array([[len(token) for token in token_bytes(side)] for side in sides])

    def encode(self, texts: Sequence[str]) -> list[tuple[Ids, Ids]]:
        """τ(s) and τ_T(T(s)) for each text s."""
        backward = encode(self.reversed, [reverse(text) for text in texts])
        return list(zip(encode(self.forward, texts), backward, strict=True))
