"""Why Eq. 3 fails where it does."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer, models

from reversal_invariance.corpus.reversal import reverse, unit_edges
from reversal_invariance.store.files import Record
from reversal_invariance.tokenization.bpe import Ids, merges_of
from reversal_invariance.tokenization.pair import TokenizerPair
from reversal_invariance.tokenization.pairings import mirror_merges
from reversal_invariance.tokenization.stability import stable_tokens
from reversal_invariance.tokenization.stretches import STRETCH

_CAUSES = ("unit kept whole", "pre-tokenizer", "split character", "overlapping pair", "merge order")
_EXAMPLES, _EXAMPLE_TOKENS = 3, 40


class _Piece(NamedTuple):
    """One forward pre-token, and the reversed tokens that lie across it."""

    forward: tuple[int, ...]
    reversed: tuple[int, ...]
    cut_alike: bool
    splits_a_unit: bool


def _piece_widths(tokenizer: Tokenizer, text: str) -> list[int]:
    pieces = tokenizer.pre_tokenizer.pre_tokenize_str(text)
    return [len(text[start:end].encode()) for _, (start, end) in pieces]


def _unstable_pieces(
    pair: TokenizerPair, permutation: Ids, text: str
) -> Iterator[tuple[_Piece, int]]:
    ((forward, backward),) = pair.encode([text])
    unstable = ~stable_tokens(pair, forward, backward, permutation)
    if not unstable.any():
        return
    # Everything below is in byte offsets of the forward text.
    cuts = np.cumsum([0, *_piece_widths(pair.forward, text)])
    mirrored = np.cumsum([0, *_piece_widths(pair.reversed, reverse(text, pair.reversal))[::-1]])
    backward = backward[::-1]
    ends = np.cumsum(pair.widths[1][backward])
    offsets = np.cumsum([0, *pair.widths[0][forward]])
    firsts = np.searchsorted(offsets, cuts)
    inside_unit = (unit_edges(text, "codepoint") & ~unit_edges(text, pair.reversal))[offsets]
    mirrored_spans = set(zip(mirrored.tolist(), mirrored[1:].tolist(), strict=False))
    counts = np.add.reduceat(unstable.astype(int), firsts[:-1])
    for index in np.flatnonzero(counts):
        start, end = cuts[index : index + 2].tolist()
        across = backward[np.searchsorted(ends, start, "right") : np.searchsorted(ends, end) + 1]
        first, last = firsts[index : index + 2]
        piece = _Piece(
            tuple(forward[first:last]),
            tuple(across[::-1]),
            (start, end) in mirrored_spans,
            inside_unit[first : last + 1].any(),
        )
        yield piece, int(counts[index])


def _spell(pair: TokenizerPair, piece: _Piece) -> list[list[bytes]]:
    return [[row[i] for i in ids] for row, ids in zip(pair.spellings, piece[:2], strict=True)]


def _cause(pair: TokenizerPair, from_the_right: models.BPE, piece: _Piece) -> str:
    """The first stage of tokenizing at which the two directions part."""
    if piece.splits_a_unit:
        return "unit kept whole"
    if not piece.cut_alike:
        return "pre-tokenizer"
    forward, backward = _spell(pair, piece)
    if b"".join(backward).decode() != reverse(b"".join(forward).decode()):
        return "unit kept whole"
    if any(token.decode(errors="ignore").encode() != token for token in forward + backward):
        return "split character"
    # The forward merges, in the forward order, can disagree with themselves only by overlapping.
    tokens = [str(pair.forward.id_to_token(i)) for i in piece.forward]
    again = [token.value[::-1] for token in from_the_right.tokenize("".join(tokens)[::-1])]
    return "merge order" if again[::-1] == tokens else "overlapping pair"


def _example(pair: TokenizerPair, piece: _Piece) -> str:
    """Tokens are quoted as JSON, so a spreadsheet takes none of them for a formula."""
    sides = (
        " ".join(
            json.dumps(token.decode(errors="backslashreplace"), ensure_ascii=False)
            for token in side[:_EXAMPLE_TOKENS]
        )
        + (" …" if len(side) > _EXAMPLE_TOKENS else "")
        for side in _spell(pair, piece)
    )
    return " against ".join(sides)


def attribute_violations(
    pair: TokenizerPair, permutation: Ids, texts: Sequence[str]
) -> list[Record]:
    """For each cause, the unstable tokens in the pieces that it spoils."""
    pieces: Counter[_Piece] = Counter()
    texts = [
        text[start : start + STRETCH] for text in texts for start in range(0, len(text), STRETCH)
    ]
    for text in texts:
        for piece, count in _unstable_pieces(pair, permutation, text):
            pieces[piece] += count
    by_cause = defaultdict(list)
    if pieces:  # An external tokenizer has none, and need not be BPE.
        vocabulary = {token[::-1]: index for token, index in pair.forward.get_vocab().items()}
        from_the_right = models.BPE(vocabulary, mirror_merges(merges_of(pair.forward)))
        for piece, _ in pieces.most_common():
            by_cause[_cause(pair, from_the_right, piece)].append(piece)
    total = sum(len(forward) for forward, _ in pair.encode(texts))
    rows = []
    for cause in _CAUSES:
        count = sum(pieces[piece] for piece in by_cause[cause])
        examples = "; ".join(_example(pair, piece) for piece in by_cause[cause][:_EXAMPLES])
        rows.append(
            {"cause": cause, "tokens": count, "share": count / total, "examples": examples or None}
        )
    return rows
