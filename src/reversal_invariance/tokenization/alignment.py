"""The vocabulary bijection π of Definition 4.2."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from reversal_invariance.corpus.reversal import reverse
from reversal_invariance.store.files import read_record
from reversal_invariance.tokenization.bpe import Ids
from reversal_invariance.tokenization.pair import TokenizerPair

# Mirrored tokenizers need no matching, so most jobs are spared the import of scipy.
if TYPE_CHECKING:
    from scipy import sparse

# The text on which tokens without a mirror image are matched.
ALIGNMENT_MB = 4

_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))


class Alignment(NamedTuple):
    """For each forward id: its reversed id, and `mirror`, `assignment` or `leftover`."""

    permutation: Ids
    matched_by: list[str]


class Overlaps(NamedTuple):
    """Where τ(s) meets rev(τ_T(T(s))): a position in each, and the bytes the two tokens share."""

    forward: Ids
    backward: Ids
    size: Ids


def overlaps(forward_widths: Ids, backward_widths: Ids) -> Overlaps:
    """Lay two tokenizations of one text side by side."""
    forward_ends, backward_ends = np.cumsum(forward_widths), np.cumsum(backward_widths)
    is_end = np.zeros(forward_widths.sum() + 1, dtype=bool)
    is_end[forward_ends] = is_end[backward_ends] = True
    ends = np.flatnonzero(is_end)
    return Overlaps(
        np.searchsorted(forward_ends, ends),
        np.searchsorted(backward_ends, ends),
        np.diff(ends, prepend=0),
    )


def _mirror_image(token: bytes, reversal: str) -> bytes | None:
    try:
        return reverse(token.decode(), reversal).encode()
    except UnicodeDecodeError:
        # T leaves the inside of a character alone. A token that straddles one has no image.
        inside = token[0] >= 0x80 and not token[1:].strip(_CONTINUATION_BYTES)
        return token if inside else None


def _shared_bytes(pair: TokenizerPair, texts: Sequence[str]) -> "sparse.csr_array":
    """How many bytes of the text each forward token shares with each reversed token."""
    from scipy import sparse

    forward, backward = zip(*((f, r[::-1]) for f, r in pair.encode(texts)), strict=True)
    f, b = np.concatenate(forward), np.concatenate(backward)
    met = overlaps(pair.widths[0][f], pair.widths[1][b])
    shape = (pair.vocab_size, pair.vocab_size)
    return sparse.csr_array((met.size, (f[met.forward], b[met.backward])), shape=shape)


def best_assignment(weights: "sparse.csr_array") -> tuple[Ids, Ids]:
    """The rows and columns of the matching with the greatest total weight."""
    from scipy import sparse
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    count = weights.shape[0]
    # The solver must match every row, so each row gets a spare column of its own. Adding one to
    # every edge, spares included, adds the same amount to every full matching.
    edges = weights.astype(np.float64)
    edges.data += 1
    rows, columns = min_weight_full_bipartite_matching(
        sparse.hstack([edges, sparse.eye_array(count)], format="csr"), maximize=True
    )
    real = columns < weights.shape[1]
    return rows[real], columns[real]


def align(pair: TokenizerPair, texts: Sequence[str]) -> Alignment:
    """Match mirror images first, then tokens that cover the same text, then what is left."""
    if pair.reversal == "token":  # There is one tokenizer, in which two ids may spell the same.
        return Alignment(np.arange(pair.vocab_size), ["mirror"] * pair.vocab_size)
    reversed_id = {token: index for index, token in enumerate(pair.spellings[1])}
    images = (_mirror_image(token, pair.reversal) for token in pair.spellings[0])
    # Each image is taken once: where T is no involution, two tokens can have the same one.
    permutation = np.array([reversed_id.pop(image or b"", -1) for image in images])
    matched_by = np.where(permutation >= 0, "mirror", "leftover").astype(object)

    def unmatched() -> tuple[Ids, Ids]:
        free = np.setdiff1d(np.arange(pair.vocab_size), permutation)
        return np.flatnonzero(permutation < 0), free

    sources, targets = unmatched()
    if len(sources):
        rows, columns = best_assignment(_shared_bytes(pair, texts)[sources][:, targets])
        permutation[sources[rows]] = targets[columns]
        matched_by[sources[rows]] = "assignment"
        sources, targets = unmatched()
        permutation[sources] = targets
    return Alignment(permutation, matched_by.tolist())


def load_aligned(files: Sequence[str | Path], reversal: str) -> tuple[TokenizerPair, Alignment]:
    """From the files of the forward tokenizer, the reversed one, and π."""
    *tokenizers, alignment = map(Path, files)
    record = read_record(alignment)
    found = Alignment(np.array(record["permutation"]), record["matched_by"])
    return TokenizerPair.load(tokenizers, reversal), found
