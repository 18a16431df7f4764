"""The smoothed n-gram model, against brute force and against chains whose answers are known."""

import itertools
import math
from collections import Counter, defaultdict

import numpy as np
import pytest

from reversal_invariance.measurement.information.kneser_ney import surprisals
from reversal_invariance.windows.files import PADDING


def histories(windows):
    for window in windows.tolist():
        tokens = ["opening", *(token for token in window if token != PADDING)]
        yield from (tuple(tokens[max(0, end - 3) : end]) for end in range(2, len(tokens) + 1))


def brute_force(train, test, vocab_size, continuation=True):
    occurrences = Counter(gram[i:] for gram in histories(train) for i in range(len(gram)))
    after = defaultdict(dict)
    for gram, count in occurrences.items():
        if continuation and len(gram) < 3 and gram[0] != "opening":
            count = sum(longer[1:] == gram for longer in occurrences)
        after[gram[:-1]][gram[-1]] = count

    def chance(gram):
        lower, counts = chance(gram[1:]) if gram[1:] else 1 / vocab_size, after[gram[:-1]]
        if not counts:
            return lower
        kept = max(counts.get(gram[-1], 0) - 0.75, 0)
        return (kept + 0.75 * len(counts) * lower) / sum(counts.values())

    return [-math.log(chance(gram)) for gram in histories(test)]


def ragged(ids, count, seed):
    generator = np.random.default_rng(seed)
    lengths = generator.integers(0, 8, (count, 1))
    return np.where(np.arange(7) < lengths, generator.choice(ids, (count, 7)), PADDING)


@pytest.mark.parametrize("vocab_size", [7, 500_001])
def test_it_agrees_with_dictionaries(vocab_size):
    ids = [0, 0, 0, 1, vocab_size - 3, vocab_size - 2, vocab_size - 1]
    train, test = ragged(ids, 40, seed=0), ragged([*ids, 2], 40, seed=1)
    nats, real = surprisals(train, test, vocab_size), test != PADDING
    assert nats[real] == pytest.approx(brute_force(train, test, vocab_size), rel=1e-12)
    assert nats[real] != pytest.approx(brute_force(train, test, vocab_size, False), rel=0.01)
    assert not nats[~real].any()
    assert (surprisals(train.astype(np.int32), test.astype(np.int32), vocab_size) == nats).all()


@pytest.mark.parametrize("windows", [0, 3, 40])
def test_chances_sum_to_one_after_seen_and_unseen_contexts(windows):
    test = np.array(list(itertools.product(range(5), repeat=3)))
    chances = np.exp(-surprisals(ragged([0, 0, 1, 4], windows, seed=0), test, 5))
    for position, by_token in enumerate(chances.T.reshape(3, 5, 5, 5)):
        assert by_token.sum(axis=position) == pytest.approx(1, abs=1e-12)
    assert (np.ptp(chances) > 0.1) == (windows > 0)


def test_a_first_token_has_the_frequency_of_first_tokens():
    """Continuation counts would make these equal, and the inner boundary would favour 1."""
    train = np.array([[0, 2, 1]] * 900 + [[1, 2, 1]] * 100)
    chances = np.exp(-surprisals(train, np.array([[0], [1]]), 3))
    assert chances.ravel() == pytest.approx([0.9, 0.1], abs=1e-3)


def test_a_vocabulary_that_would_overflow_is_refused():
    with pytest.raises(ValueError, match="63 bits"):
        surprisals(np.array([[0]]), np.array([[0]]), 2**21)


STEPS = {1: 0.7, -1: 0.1, 0: 0.2}
RATE = -sum(chance * math.log(chance) for chance in STEPS.values())


@pytest.fixture(scope="module")
def walks():
    """Training and test windows of a walk that drifts round a ring of five."""
    steps = np.random.default_rng(0).choice(list(STEPS), 80_000, p=list(STEPS.values()))
    return np.split((steps.cumsum() % 5).reshape(-1, 16), [3000])


def test_it_nears_the_entropy_rate_of_a_chain(walks):
    train, test = walks
    nats = surprisals(train, test, 6)
    assert nats[:, 1:].mean() == pytest.approx(RATE, rel=0.02)
    assert nats[:, 0].mean() == pytest.approx(math.log(5), rel=0.01)
    shuffled = np.random.default_rng(0).permuted(train)
    assert surprisals(shuffled, test, 6)[:, 1:].mean() > 1.5 * RATE


def test_an_irreversible_chain_costs_the_same_both_ways(walks):
    train, test = walks
    forward = surprisals(train, test, 6).sum()
    assert surprisals(train[:, ::-1], test[:, ::-1], 6).sum() == pytest.approx(forward, rel=1e-3)
    assert surprisals(train, test[:, ::-1], 6).sum() > 2 * forward
