"""Cuts text into windows that cover the same span in both directions."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from reversal_invariance.corpus.reversal import split_units, unit_edges
from reversal_invariance.tokenization.bpe import Ids
from reversal_invariance.tokenization.pair import TokenizerPair

_Offsets = NDArray[np.int32]


def _joined(documents: Sequence[Ids], boundary: int) -> Ids:
    separator = np.array([boundary])
    return np.concatenate([part for ids in documents for part in (separator, ids)][1:])


def _spans_from_left(counts: _Offsets, context: int) -> Iterator[tuple[int, int]]:
    """Greedy spans of cuts. `counts` holds the tokens before each cut, a row per direction."""
    reach = np.min([np.searchsorted(row, row + context, side="right") for row in counts], axis=0)
    start = 0
    while start < counts.shape[1] - 1:
        end = max(int(reach[start]) - 1, start + 1)
        yield start, end
        start = end


def _spans(counts: _Offsets, context: int) -> list[tuple[int, int]]:
    """Tile outwards from the middle, so that neither direction chooses where windows start."""
    middle = counts.shape[1] // 2
    left = _spans_from_left(-counts[:, middle::-1], context)
    right = _spans_from_left(counts[:, middle:], context)
    return [(middle - end, middle - start) for start, end in left][::-1] + [
        (middle + start, middle + end) for start, end in right
    ]


def _halves(text: str, reversal: str) -> tuple[str, str]:
    """Cut between units, or inside one that alone overflows a window."""
    parts = split_units(text, reversal)
    parts = parts if len(parts) > 1 else list(text)
    return "".join(parts[: len(parts) // 2]), "".join(parts[len(parts) // 2 :])


def pack_blocks(
    pair: TokenizerPair,
    blocks: Iterable[Sequence[str]],
    context: int,
    apart: bool,
    threads: int = 1,
) -> Iterator[tuple[Ids, Ids]]:
    """In order, whatever the number of `threads`, with only a few blocks in memory for each.

    A separator is no symbol of a synthetic source, so its documents stay `apart`.
    """

    def packed(texts: Sequence[str]) -> list[tuple[Ids, Ids]]:
        groups = [[text] for text in texts] if apart else [texts]
        return [window for group in groups for window in pack(pair, group, context)]

    waiting: deque[Future[list[tuple[Ids, Ids]]]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for texts in blocks:
            waiting.append(pool.submit(packed, texts))
            if len(waiting) > 2 * threads:
                yield from waiting.popleft().result()
        for future in waiting:
            yield from future.result()


def _both_ways(pair: TokenizerPair, texts: Sequence[str]) -> tuple[Ids, Ids]:
    """The tokens of either direction, both in the order of the text."""
    encoded = pair.encode(texts)
    forward = _joined([ids for ids, _ in encoded], pair.vocab_size)
    return forward, _joined([ids[::-1] for _, ids in encoded], pair.vocab_size)


def _common_cuts(
    pair: TokenizerPair, sides: tuple[Ids, Ids], texts: Sequence[str], reversal: str
) -> tuple[_Offsets, _Offsets]:
    """The byte offsets at which both have a boundary, and each side's tokens before them."""
    ends = [
        np.cumsum(np.insert(np.append(widths, 1).astype(np.int32)[ids], 0, 0), dtype=np.int32)
        for widths, ids in zip(pair.widths, sides, strict=True)
    ]
    votes = np.concatenate([unit_edges(text, reversal) for text in texts]).astype(np.uint8)
    for offsets in ends:
        votes[offsets] += 1
    cuts = np.flatnonzero(votes == 3).astype(np.int32)
    counts = np.array([np.searchsorted(offsets, cuts).astype(np.int32) for offsets in ends])
    counts[:, -1] = list(map(len, sides))  # A last token may stand for no bytes.
    return cuts, counts


def pack(pair: TokenizerPair, texts: Sequence[str], context: int) -> Iterator[tuple[Ids, Ids]]:
    """Forward and reversed tokens of consecutive spans, at most `context` of each.

    Windows end only where both tokenizations have a boundary. A stretch with no such place is
    halved and tokenized again, so every byte of the text lands in exactly one window.
    """
    forward, backward = _both_ways(pair, texts)
    # A separator stands where the boundary token does, so that offsets agree.
    data = "\n".join(texts).encode()
    # Under token reversal any character will do, so that a window is still whole text.
    reversal = "codepoint" if pair.reversal == "token" else pair.reversal
    cuts, counts = _common_cuts(pair, (forward, backward), texts, reversal)
    for start, end in _spans(counts, context):
        window = (
            forward[counts[0, start] : counts[0, end]],
            backward[counts[1, start] : counts[1, end]][::-1],
        )
        if max(map(len, window)) <= context:
            yield window
        else:
            for half in _halves(data[cuts[start] : cuts[end]].decode(), reversal):
                yield from pack(pair, [half], context)
