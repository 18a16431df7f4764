import itertools
import math

import numpy as np
import pytest

from reversal_invariance.corpus.synthetic.chains import HiddenMarkov, Markov
from reversal_invariance.corpus.synthetic.kinds import generate
from samples import process

CHAIN = [[0.1, 0.6, 0.3], [0.3, 0.3, 0.4], [0.5, 0.1, 0.4]]
EMISSIONS = [[0.8, 0.1, 0.1], [0.2, 0.7, 0.1], [0.1, 0.3, 0.6]]


def word_probabilities(emissions, length):
    """By summing over every path of states."""
    start = np.linalg.matrix_power(np.array(CHAIN), 200)[0]
    words = list(itertools.product(range(3), repeat=length))
    paths = {
        path: start[path[0]] * math.prod(CHAIN[a][b] for a, b in itertools.pairwise(path))
        for path in words
    }
    return {
        word: sum(
            p * math.prod(emissions[s][x] for s, x in zip(path, word, strict=True))
            for path, p in paths.items()
        )
        for word in words
    }


@pytest.fixture(scope="module")
def hidden():
    return HiddenMarkov(CHAIN, EMISSIONS)


@pytest.mark.parametrize("is_hidden", [False, True])
def test_block_quantities_and_likelihoods_match_brute_force(hidden, is_hidden):
    source = hidden if is_hidden else Markov(CHAIN)
    p = word_probabilities(EMISSIONS if is_hidden else np.eye(3), 4)
    assert source.block_entropy(4) == pytest.approx(-sum(v * math.log(v) for v in p.values()))
    assert source.block_divergence(4) == pytest.approx(
        sum(v * math.log(v / p[word[::-1]]) for word, v in p.items())
    )
    likelihoods = np.exp(-source.surprisals(np.array(list(p))).sum(axis=1))
    assert likelihoods == pytest.approx(list(p.values()))


def test_simulated_rates_match_the_limit_of_exact_blocks(hidden):
    tolerance = 4 * hidden.simulation_error
    assert 0 < tolerance < 0.003
    h = hidden.block_entropy(11) - hidden.block_entropy(10)
    a = hidden.block_divergence(11) - hidden.block_divergence(10)
    assert (hidden.entropy_rate, hidden.divergence) == pytest.approx((h, a), abs=tolerance)
    assert hidden.block_divergence(16) == pytest.approx(
        hidden.block_divergence(11) + 5 * a, rel=0.05
    )


def test_the_ring_has_its_closed_form():
    ring = process("ring", up=0.5, down=0.2)
    assert ring.divergence == pytest.approx(0.3 * math.log(2.5))
    assert ring.entropy_rate == pytest.approx(-sum(p * math.log(p) for p in (0.5, 0.2, 0.3)))


@pytest.mark.parametrize("kind", ["independent", "reversible"])
def test_reversible_sources_have_no_divergence(kind):
    assert process(kind).divergence == 0


def test_the_family_keeps_h_while_a_grows():
    family = [process("fixed-entropy", asymmetry=t) for t in np.linspace(0, 1, 6)]
    h = -(0.3 * math.log(0.1) + 0.7 * math.log(0.35))
    assert [member.entropy_rate for member in family] == pytest.approx([h] * 6, abs=1e-12)
    divergences = [member.divergence for member in family]
    assert np.all(np.diff(divergences) > 0)
    assert (divergences[0], divergences[-1]) == pytest.approx((0, 0.5 * math.log(3.5)))


def test_a_step_that_cannot_be_undone_makes_the_divergence_infinite():
    assert process("ring", down=0).divergence == math.inf
    # So rare that no sample would show it.
    rare = [[0.5, 0.5 - 1e-12, 1e-12], [0.5, 0.5, 0], [0, 0.5, 0.5]]
    assert HiddenMarkov(rare, np.eye(3)).divergence == math.inf
    assert math.isfinite(HiddenMarkov(rare, EMISSIONS).divergence)


def test_the_linear_language_obeys_its_rule_and_its_mirror_is_its_reversal():
    forward, mirror = (process("linear", mirrored=m) for m in (False, True))
    text, mirrored = (next(generate(p, 1, seed=0))["text"] for p in (forward, mirror))
    assert mirrored == text[::-1]
    for start in range(0, len(text), 16):
        z = [0, *("abcde".index(letter) for letter in text[start : start + 16])]
        assert all(z[8 + i] == (z[i] + z[i - 1]) % 5 for i in range(1, 9))
    assert forward.entropy_rate == pytest.approx(8 * math.log(5) / 16)


def test_a_sample_follows_the_transitions():
    sample = Markov(CHAIN).sample(200, np.random.default_rng(0))
    counts = np.histogram2d(sample[:, :-1].ravel(), sample[:, 1:].ravel(), bins=3)[0]
    assert counts / counts.sum(axis=1, keepdims=True) == pytest.approx(np.array(CHAIN), abs=0.01)
