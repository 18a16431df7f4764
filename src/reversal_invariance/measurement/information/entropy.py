"""Block entropies, conditional entropies and n-gram optima (Eq. 8 and 10), in nats."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from reversal_invariance.measurement.information.kgrams import KGrams, entropy_of
from reversal_invariance.store.files import Record

# Counts understate entropy once more than this share of the k-grams is seen only once.
_SPARSE = 0.01


class Entropies(NamedTuple):
    """Of the k-grams inside documents, and of all of them, with a document's end as a symbol."""

    inside: float | None
    whole: float
    seen_once: float = 0.0


def entropies(grams: KGrams) -> Entropies:
    counts = grams.within_documents.counts
    inside = entropy_of(counts) if len(counts) else None
    seen_once = float((counts == 1).sum() / max(1, counts.sum()))
    return Entropies(inside, grams.entropy, seen_once)


def entropy_rows(by_order: Mapping[int, Entropies]) -> Iterator[Record]:
    """The best model of k − 1 symbols of context predicts their observed frequencies, so its loss
    on the text is a difference of block entropies."""
    shorter = Entropies(0.0, 0.0)
    for order, found in sorted(by_order.items()):
        if found.inside is not None and shorter.inside is not None:
            yield {
                "order": order,
                "block": found.inside,
                "conditional": found.inside - shorter.inside,
                "optimum": found.whole - shorter.whole,
                "seen_once": found.seen_once,
                "reliable": found.seen_once <= _SPARSE,
            }
        shorter = found
