"""A model reads the whole of a text: the loss of each token, and its place."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from reversal_invariance.corpus.reversal import unit_edges
from reversal_invariance.measurement.pooling import Floats
from reversal_invariance.models.network import Network, Reading
from reversal_invariance.models.scoring import token_losses
from reversal_invariance.tokenization.bpe import Ids
from reversal_invariance.tokenization.pair import TokenizerPair
from reversal_invariance.tokenization.places import text_of, token_places

_TOKENS_AT_ONCE = 16_384
_CUTS_AT_ONCE = 1024


def _windows(length: int, context: int) -> Iterator[tuple[slice, slice]]:
    """The tokens that each window holds, and the last of them, which no earlier window holds.

    Windows advance by half the context, and where one starts does not depend on `length`.
    """
    yield slice(context), slice(context)
    stride = max(1, context // 2)
    for first in range(context, length, stride):
        yield slice(first + stride - context, first + stride), slice(first, first + stride)


def losses_of(network: Network, reading: Reading, texts: Sequence[Ids]) -> list[Floats]:
    """Nats for each token of each text. Windows of one length go together, without padding."""
    # A mirrored model looks right, and so starts from the last token.
    step = 1 if reading is Reading.CAUSAL else -1
    losses = [np.empty(len(ids)) for ids in texts]
    by_length: dict[int, list[tuple[Ids, Floats]]] = defaultdict(list)
    for ids, nats in zip(texts, losses, strict=True):
        for held, scored in _windows(len(ids), network.shape.context):
            window = ids[::step][held]
            by_length[len(window)].append((window, nats[::step][scored]))
    for length, group in by_length.items():
        size = max(1, _TOKENS_AT_ONCE // length)
        for batch in (group[start : start + size] for start in range(0, len(group), size)):
            tokens = np.array([window[::step] for window, _ in batch], dtype=np.int64)
            for (_, nats), found in zip(batch, token_losses(network, tokens, reading), strict=True):
                nats[:] = found[::step][-len(nats) :]
    return losses


def _stretches(
    pair: TokenizerPair, text: str, forward: Ids, backward: Ids
) -> Iterator[tuple[Ids, Ids]]:
    """Forward and reversed tokens of consecutive spans, each of whole units of the text."""
    sides = forward, backward[::-1]
    ends = [widths[ids].cumsum() for widths, ids in zip(pair.widths, sides, strict=True)]
    is_edge = unit_edges(text, "codepoint" if pair.reversal == "token" else pair.reversal)
    common = np.intersect1d(*ends)[:-1]
    cuts = common[is_edge[common]][_CUTS_AT_ONCE::_CUTS_AT_ONCE]
    ahead, behind = (
        np.split(ids, np.searchsorted(offsets, cuts, side="right"))
        for ids, offsets in zip(sides, ends, strict=True)
    )
    return zip(ahead, (ids[::-1] for ids in behind), strict=True)


def places_of(pair: TokenizerPair, text: str, both: tuple[Ids, Ids], side: int) -> Ids:
    """`token_places` for a text of any length, in little memory."""
    offset, parts = 0, []
    for forward, backward in _stretches(pair, text, *both):
        parts.append(offset + token_places(pair, forward, backward, side))
        offset += len(text_of(pair, forward))
    return np.concatenate(parts[::-1] if side else parts)
