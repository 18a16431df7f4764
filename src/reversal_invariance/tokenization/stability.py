"""How far Eq. 3 holds."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from reversal_invariance.store.files import Record
from reversal_invariance.tokenization.alignment import Alignment, overlaps
from reversal_invariance.tokenization.bpe import Ids
from reversal_invariance.tokenization.pair import TokenizerPair


def is_stable(forward: Ids, reversed: Ids, permutation: Ids) -> bool:
    """Eq. 3: τ_T(T(s)) = π(rev(τ(s)))."""
    return np.array_equal(reversed, permutation[forward[::-1]])


def stable_tokens(
    pair: TokenizerPair, forward: Ids, reversed: Ids, permutation: Ids
) -> NDArray[np.bool_]:
    """The forward tokens z whose opposite number is π(z).

    Two tokens are opposite when each has at least half of its bytes in the other. Identical
    spans would be too strict: Eq. 3 can hold while a space changes sides.
    """
    backward = reversed[::-1]
    widths = pair.widths[0][forward], pair.widths[1][backward]
    met = overlaps(*widths)
    opposite = 2 * met.size >= np.maximum(widths[0][met.forward], widths[1][met.backward])
    mapped = permutation[forward[met.forward]] == backward[met.backward]
    stable = np.zeros(len(forward), dtype=bool)
    stable[met.forward[opposite & mapped]] = True
    return stable


def measure_stability(
    pair: TokenizerPair, alignment: Alignment, blocks: Iterable[Sequence[str]]
) -> Record:
    """The measured columns of tokenizers.csv."""
    total: Counter[str] = Counter()
    for texts in blocks:
        for forward, backward in pair.encode(texts):
            total.update(
                documents=1,
                bytes=int(pair.widths[0][forward].sum()),
                forward=len(forward),
                reversed=len(backward),
                stable_documents=is_stable(forward, backward, alignment.permutation),
                stable=int(stable_tokens(pair, forward, backward, alignment.permutation).sum()),
            )
    return {
        "vocab_size": pair.vocab_size,
        "vocab_overlap": alignment.matched_by.count("mirror") / pair.vocab_size,
        "documents": total["documents"],
        "documents_stable": total["stable_documents"] / total["documents"],
        "tokens_stable": total["stable"] / total["forward"],
        "bytes_per_token_forward": total["bytes"] / total["forward"],
        "bytes_per_token_reversed": total["bytes"] / total["reversed"],
    }
