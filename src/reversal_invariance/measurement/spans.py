"""The gap on short spans of text, each scored whole, from a boundary, in both directions.

Perfect models give a span the same probability from either end, though they share it out
differently among its tokens. So it is spans that can say at what range a gap arises.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from reversal_invariance.corpus.settings import DIRECTIONS
from reversal_invariance.measurement.cell import TrainedCell, TrainedPair
from reversal_invariance.measurement.effects import gap_of
from reversal_invariance.measurement.intervals import Estimate
from reversal_invariance.measurement.passage import passage_rows
from reversal_invariance.measurement.pooling import Floats, band_starts, log_loss_by_block
from reversal_invariance.models.scoring import token_losses
from reversal_invariance.store.files import Record
from reversal_invariance.tokenization.bpe import Ids
from reversal_invariance.tokenization.pair import TokenizerPair
from reversal_invariance.tokenization.places import character_edges
from reversal_invariance.windows.files import BLOCKS, PADDING, spread

# From rows of tokens to the nats of each, given those before it in its row.
Scorer = Callable[[Ids], Floats]


class Spans(NamedTuple):
    """One entry for each span. `starts` and `ends` have a row for each direction."""

    lengths: Ids
    windows: Ids
    starts: Ids
    ends: Ids


def cut_spans(pair: TokenizerPair, forward: Ids, backward: Ids, is_mirrored: bool) -> Spans:
    """Each window whole, and cut into runs of 1, 2, 4, … tokens that hold whole characters.

    Unless the tokens are mirrored, even perfect models would differ on those runs: each would
    also pay for where its own tokenizer cuts. Then there are only whole windows.
    """
    each, context = np.arange(len(forward)), forward.shape[1]
    counts = np.array([(side != PADDING).sum(axis=1) for side in (forward, backward)])
    edges = np.zeros((len(forward), context + 1), dtype=bool)
    for row, ids, count in zip(edges, forward, counts[0], strict=True):
        row[: count + 1] = character_edges(pair, ids[:count])
    parts = []
    for length in band_starts(context)[1:] if is_mirrored else ():
        windows, places = np.nonzero(edges[:, :-length:length] & edges[:, length::length])
        starts = np.array([places * length, counts[0, windows] - (places + 1) * length])
        parts.append(Spans(np.full_like(windows, length), windows, starts, starts + length))
    parts.append(Spans(np.full_like(each, context), each, np.zeros_like(counts), counts))
    return Spans(*(np.concatenate(field, axis=-1) for field in zip(*parts, strict=True)))


def span_nats(score: Scorer, tokens: Ids, spans: Spans, side: int) -> Floats:
    """Spans that start at one place share a pass, since a causal model scores every prefix."""
    firsts = spans.windows * tokens.shape[1] + spans.starts[side]
    counts = spans.ends[side] - spans.starts[side]
    places, passes = np.unique(firsts, return_inverse=True)
    reach = np.zeros_like(places)
    np.maximum.at(reach, passes, counts)
    nats = np.zeros(len(firsts))
    for length in np.unique(reach):
        chosen, served = np.flatnonzero(reach == length), reach[passes] == length
        rows = tokens.ravel()[places[chosen, None] + np.arange(length)]
        distinct, which = np.unique(rows, axis=0, return_inverse=True)
        own = which[np.searchsorted(chosen, passes[served])]
        nats[served] = score(distinct).cumsum(axis=1)[own, counts[served] - 1]
    return nats


class SpanSums(NamedTuple):
    """Over the spans of each length in each block of test text."""

    counts: Floats  # length × block
    sizes: Floats  # the same, in bytes
    nats: Floats  # direction × length × block


def span_lengths(context: int) -> list[int]:
    return [*band_starts(context)[1:], context]


def span_sums(
    spans: Spans, sizes: Floats, nats: Sequence[Floats], blocks: Ids, context: int
) -> SpanSums:
    """`sizes` and each direction's `nats` are by span, and `blocks` is by window."""
    lengths = span_lengths(context)
    places = np.searchsorted(lengths, spans.lengths) * BLOCKS + blocks[spans.windows]
    counts, summed, *sides = (
        np.bincount(places, values, len(lengths) * BLOCKS).reshape(-1, BLOCKS).astype(float)
        for values in (None, sizes, *nats)
    )
    return SpanSums(counts, summed, np.array(sides))


def span_rows(seeds: Sequence[Sequence[SpanSums]], context: int, alpha: float) -> Iterator[Record]:
    """From the sums of each seed's pairs."""
    counts, sizes, nats = (
        np.array([[pair[field] for pair in pairs] for pairs in seeds]) for field in range(3)
    )
    for index, length in enumerate(span_lengths(context)):
        if not (filled := counts[:, :, index].any(axis=(0, 1))).any():
            continue
        count, size = counts[:, :, index], sizes[:, :, index][:, :, None, filled, None]
        sums = nats[:, :, :, index][..., filled, None]
        row: Record = {"length": length, "spans": round(count.sum(axis=-1).mean())}
        row["bytes"] = size.sum() / count.sum()
        if size.any(axis=(-2, -1)).all() and np.isfinite(sums).all():
            gaps = gap_of(log_loss_by_block(sums, size))
            row |= Estimate.of_seeds_and_blocks(gaps).columns("gap_pct", alpha)
            row["forward_bits_per_byte"] = sums[:, :, 0].sum() / size.sum() / np.log(2)
        yield row


class _Sample:
    """The spans of some of a pair's test windows."""

    def __init__(self, pair: TrainedPair, cell: TrainedCell) -> None:
        windows, limit = pair.windows, min(pair.test_windows, cell.settings["span_windows"])
        self.key, self.tokenizers, self._context = pair.request.key, pair.tokenizers(), cell.context
        self._tokens = [windows.sample("test", direction, limit) for direction in DIRECTIONS]
        forward, backward = self._tokens
        self._spans = cut_spans(self.tokenizers, forward, backward, cell.is_mirrored)
        widths = partial(windows.widths_of, direction="forward")
        self._sizes = span_nats(lambda rows: widths(rows).astype(float), forward, self._spans, 0)
        self._blocks = np.arange(len(forward)) * min(BLOCKS, len(forward)) // len(forward)
        if windows.block_starts:
            chosen = spread(len(windows.splits["test"]), limit)
            self._blocks = np.searchsorted(windows.block_starts, chosen, "right") - 1
        self.middle = [ids[ids != PADDING] for ids in (s[len(s) // 2] for s in self._tokens)]

    def sums(self, pair: TrainedPair, scorers: Sequence[Scorer]) -> SpanSums:
        nats = [span_nats(scorers[side], self._tokens[side], self._spans, side) for side in (0, 1)]
        sides = pair.by_corpus(nats)
        return span_sums(self._spans, self._sizes, sides, self._blocks, self._context)


def measure(cell: TrainedCell) -> dict[str, list[Record]]:
    """The passage is a mean over the pairs that have the first one's tokenizers."""
    if not (finished := cell.finished):
        return {"spans": [{"length": cell.context} | cell.seed_counts], "passage": []}
    first = _Sample(finished[0][0], cell)
    seeds: list[list[SpanSums]] = [[] for _ in finished]
    passage = []
    for pairs, sums in zip(finished, seeds, strict=True):
        for pair in pairs:
            sample = first if pair.request.key == first.key else _Sample(pair, cell)
            scorers = [partial(token_losses, pair.model(direction)) for direction in DIRECTIONS]
            sums.append(sample.sums(pair, scorers))
            if sample is first:
                sides = zip(scorers, first.middle, strict=True)
                passage.append([score(ids[None])[0] for score, ids in sides])
    means = [np.mean(side, axis=0) for side in zip(*passage, strict=True)]
    return {
        "spans": [row | cell.seed_counts for row in span_rows(seeds, cell.context, cell.alpha)],
        "passage": list(passage_rows(first.tokenizers, first.middle, means)),
    }
