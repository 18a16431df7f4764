"""Two estimators of the time-reversal divergence (Eq. 11) from counts, in nats.

D_k is the KL divergence between k-grams and their reversals.
"""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import rel_entr

from reversal_invariance.measurement.information.kgrams import Keys, KGrams, in_chunks
from reversal_invariance.measurement.intervals import Estimate
from reversal_invariance.store.files import Record

# The count that stands in for a reversal that was never seen.
_UNSEEN = 0.5
_ONE_WAY_COUNT = 20
_PATTERNS = 200

Counts = NDArray[Any]


class Divergences(NamedTuple):
    """What one order gives."""

    plain: float  # D_k, with frequencies for probabilities
    without_fold: Counts  # the same, leaving out each fold in turn
    held_out: Counts  # the variational bound on each fold
    unseen_mass: float
    unseen_nats: float  # the part of `plain` that rests on _UNSEEN
    one_way: bool  # some k-gram is so common that its reversal cannot be absent by chance


def _find(keys: Keys, wanted: Keys) -> Keys:
    """Positions in `keys`. What is absent gets the position past the end."""
    positions = np.searchsorted(keys, wanted)
    return np.where(keys.take(positions, mode="clip") == wanted, positions, len(keys))


def _terms(counts: Counts, mirrored: Counts) -> Counts:
    """Their sum, divided by the number of k-grams, is D_k."""
    return np.asarray(rel_entr(counts, np.maximum(mirrored, _UNSEEN), dtype=np.float64))


def _held_out_bound(counts: Counts, mirrored: Counts, held_out: Counts) -> float:
    """E[S − exp(−S)] + 1 ≤ D_k for any score S that changes sign under reversal.

    The bound is tight at S = log P(w) / P(rev w), which the other folds estimate. It is the
    objective of Kim et al., "Learning Entropy Production via Neural Networks" (2020). The limit on
    S keeps the mean of exp(−S) from resting on events too rare for a fold to show.
    """
    limit = max(1, np.log(held_out.sum() / 10))
    score = np.log((counts + _UNSEEN) / (mirrored + _UNSEEN)).clip(-limit, limit)
    return float(np.average(score - np.exp(-score), weights=held_out)) + 1


def _with_reversals(grams: KGrams) -> tuple[Counts, Keys]:
    """The counts with a zero at the end, and where among them to find each one's reversal."""
    keys, counts = grams.within_documents
    partners = in_chunks(lambda part: _find(keys, grams.reversal_of(part)).astype(np.uint32), keys)
    return np.append(counts, np.uint32(0)), np.append(partners, np.uint32(len(keys)))


def divergences(grams: KGrams) -> Divergences | None:
    """None if some fold has no k-gram inside a document."""
    keys = grams.within_documents.keys
    if not len(keys):
        return None
    counts, partners = _with_reversals(grams)
    size, unseen = int(counts.sum()), counts[partners == len(keys)]

    def total(among: Keys) -> float:
        chunks = in_chunks(
            lambda i: _terms(counts[i], counts[partners[i]]).sum(keepdims=True), among
        )
        return float(chunks.sum())

    whole = total(np.arange(len(keys), dtype=np.uint32))
    without_fold, held_out = [], []
    for fold in grams.folds:
        found = _find(keys, fold.keys)
        positions, own = found[found < len(keys)], fold.counts[found < len(keys)]
        if not 0 < own.sum() < size:
            return None
        # Taking the fold out changes only its own k-grams' terms, and those of their reversals.
        changed = np.zeros(len(counts), dtype=bool)
        changed[positions] = changed[partners[positions]] = True
        touched = np.flatnonzero(changed)
        before = total(touched)
        counts[positions] -= own
        without_fold.append((whole - before + total(touched)) / (size - int(own.sum())))
        held_out.append(_held_out_bound(counts[positions], counts[partners[positions]], own))
        counts[positions] += own
    values, repeats = np.unique(unseen, return_counts=True)
    return Divergences(
        whole / size,
        np.array(without_fold),
        np.array(held_out),
        int(unseen.sum()) / size,
        float(repeats @ _terms(values, np.zeros(1))) / size,
        bool(unseen.max() > _ONE_WAY_COUNT),
    )


def _negligible(error: float, estimate: float) -> bool:
    return error <= max(0.05 * estimate, 0.005)


def plug_in(found: Divergences, shorter: Divergences, alpha: float) -> Record:
    """D_k − D_(k−1), which is A for a Markov source of order below k.

    The jackknife gives the interval, and removes the bias by which any finite sample looks a little
    irreversible.
    """
    plain, folds = found.plain - shorter.plain, len(found.without_fold)
    pseudo_values = folds * plain - (folds - 1) * (found.without_fold - shorter.without_fold)
    return Estimate.of_mean(pseudo_values).columns("nats", alpha) | {
        "uncorrected": plain,
        "unseen_mass": found.unseen_mass,
        "reliable": _negligible(found.unseen_nats, plain) and not found.one_way,
    }


def variational(found: Divergences, order: int, alpha: float) -> Record:
    """A lower bound on D_k / (k − 1), which is A for a first-order Markov source.

    Sparse counts push the bound down and the plain estimate up, so where they meet it is tight.
    """
    bound, plain = Estimate.of_mean(found.held_out / (order - 1)), found.plain / (order - 1)
    tight = _negligible(plain - bound.value, plain) and not found.one_way
    return bound.columns("nats", alpha) | {"reliable": tight, "unseen_mass": found.unseen_mass}


def leading_patterns(pairs: KGrams, names: Sequence[str]) -> Iterator[Record]:
    """The pairs of symbols that add most to D_2, each together with its reversal."""
    keys = pairs.within_documents.keys
    if not len(keys):
        return
    counts, partners = _with_reversals(pairs)
    terms = _terms(counts, counts[partners]) / counts.sum()
    nats = np.where(counts > counts[partners], terms + terms[partners], 0)
    for index in np.argsort(-nats, kind="stable")[: min(_PATTERNS, np.count_nonzero(nats))]:
        symbols = (names[symbol] for symbol in divmod(keys[index], pairs.base))
        # Quoted as JSON, so that a spreadsheet takes no symbol for a formula.
        first, second = (json.dumps(symbol, ensure_ascii=False) for symbol in symbols)
        yield {
            "pattern": f"{first} → {second}",
            "count": int(counts[index]),
            "reversed_count": int(counts[partners[index]]),
            "nats": float(nats[index]),
        }
