"""Two estimators of the time-reversal divergence (Eq. 11) from counts, in nats.

D_k is the KL divergence between k-grams and their reversals.
"""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import rel_entr

from reversal_invariance.information.kgrams import Counts, Keys, KGrams
from reversal_invariance.intervals import Estimate
from reversal_invariance.storage import Record

# The count that stands in for a reversal that was never seen.
_UNSEEN = 0.5
_PATTERNS = 200


class Divergences(NamedTuple):
    """What one order gives."""

    plain: float  # D_k, with frequencies for probabilities
    without_fold: Counts  # the same, leaving out each fold in turn
    held_out: Counts  # the variational bound on each fold
    unseen_mass: float
    unseen_nats: float  # the part of `plain` that rests on _UNSEEN


def _find(keys: Keys, wanted: Keys) -> Keys:
    """Positions in `keys`. What is absent gets the position past the end."""
    positions = np.searchsorted(keys, wanted)
    return np.where(keys.take(positions, mode="clip") == wanted, positions, len(keys))


def _terms(counts: Counts, mirrored: Counts) -> Counts:
    return np.asarray(rel_entr(counts, np.maximum(mirrored, _UNSEEN)) / counts.sum())


def _held_out_bound(counts: Counts, mirrored: Counts, held_out: Counts) -> float:
    """E[S − exp(−S)] + 1 ≤ D_k for any score S that changes sign under reversal.

    The bound is tight at S = log P(w) / P(rev w), which the other folds estimate. It is the
    objective of Kim et al., "Learning Entropy Production via Neural Networks" (2020). The limit on
    S keeps the mean of exp(−S) from resting on events too rare for a fold to show.
    """
    limit = np.log(held_out.sum()) / 2
    score = np.log((counts + _UNSEEN) / (mirrored + _UNSEEN)).clip(-limit, limit)
    return float(np.average(score - np.exp(-score), weights=held_out)) + 1


def _with_reversals(grams: KGrams) -> tuple[Keys, Counts, Keys]:
    """Keys, their counts with a zero at the end, and where to find each one's reversal."""
    keys, counts = grams.within_documents()
    partners = _find(keys, grams.reversal_of(keys)) if len(keys) else keys
    return keys, np.append(counts, 0.0), np.append(partners, len(keys))


def divergences(grams: KGrams) -> Divergences | None:
    """None if some fold has no k-gram inside a document."""
    keys, counts, partners = _with_reversals(grams)
    if not len(keys):
        return None
    without_fold, held_out = [], []
    for fold in grams.folds:
        found = _find(keys, fold.keys)
        positions, own = found[found < len(keys)], fold.counts[found < len(keys)].astype(float)
        if not 0 < own.sum() < counts.sum():
            return None
        rest = counts.copy()
        rest[positions] -= own
        mirrored = rest[partners]
        without_fold.append(_terms(rest, mirrored).sum())
        held_out.append(_held_out_bound(rest[positions], mirrored[positions], own))
    terms, unseen = _terms(counts, counts[partners]), partners == len(keys)
    return Divergences(
        float(terms.sum()),
        np.array(without_fold),
        np.array(held_out),
        float(counts[unseen].sum() / counts.sum()),
        float(terms[unseen].sum()),
    )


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
        "reliable": found.unseen_nats <= max(0.05 * plain, 0.005),
    }


def variational(found: Divergences, order: int, alpha: float) -> Record:
    """A lower bound on D_k / (k − 1), which is A for a first-order Markov source."""
    return Estimate.of_mean(found.held_out / (order - 1)).columns("nats", alpha)


def leading_patterns(pairs: KGrams, names: Sequence[str]) -> Iterator[Record]:
    """The pairs of symbols that add most to D_2, each together with its reversal."""
    keys, counts, partners = _with_reversals(pairs)
    if not len(keys):
        return
    terms = _terms(counts, counts[partners])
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
