"""Markov and hidden Markov sources."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import entr, rel_entr

from reversal_invariance.corpus.synthetic.process import Floats, Process, Symbols

_MAX_ENUMERATED = 1_000_000
_SIMULATED_DOCUMENTS = 2048


def _normalised(rows: ArrayLike) -> Floats:
    matrix = np.array(rows, dtype=np.float64)
    return np.asarray(matrix / matrix.sum(axis=1, keepdims=True))


def _draw(distributions: Floats, generator: np.random.Generator) -> Symbols:
    cumulative = distributions.cumsum(axis=1)
    below = cumulative <= generator.random((len(cumulative), 1)) * cumulative[:, -1:]
    return np.asarray(below.sum(axis=1))


class Markov(Process):
    """A first-order chain, started from its stationary law. Everything is in closed form."""

    def __init__(self, transitions: ArrayLike) -> None:
        self.transitions = _normalised(transitions)
        self.symbols = count = len(self.transitions)
        self.stationary = np.linalg.solve(
            np.eye(count) - self.transitions.T + 1, np.ones(count)
        )  # π(I − P) = 0 and Σπ = 1, as one system
        flows = self.stationary[:, None] * self.transitions
        self.entropy_rate = float(self.stationary @ entr(self.transitions).sum(axis=1))
        # Rounded, so that detailed balance gives zero and not 1e-17.
        self.divergence = abs(round(float(rel_entr(flows, flows.T).sum()), 14))
        self.backward_transitions = flows.T / self.stationary[:, None]

    def sample(self, documents: int, generator: np.random.Generator) -> Symbols:
        steps = [_draw(np.tile(self.stationary, (documents, 1)), generator)]
        while len(steps) < self.document_length:
            steps.append(_draw(self.transitions[steps[-1]], generator))
        return np.stack(steps, axis=1)

    def block_entropy(self, length: int) -> float:
        return float(entr(self.stationary).sum()) + (length - 1) * self.entropy_rate

    def block_divergence(self, length: int) -> float:
        return (length - 1) * self.divergence if length > 1 else 0.0

    def surprisals(self, sequences: Symbols) -> Floats:
        steps = self.transitions[sequences[:, :-1], sequences[:, 1:]]
        with np.errstate(divide="ignore"):
            return np.asarray(-np.log(np.hstack([self.stationary[sequences[:, :1]], steps])))


class HiddenMarkov(Process):
    """h and A have no closed form. They are means of exact log-likelihoods over a long sample."""

    def __init__(self, transitions: ArrayLike, emissions: ArrayLike) -> None:
        self._chain, self._emissions = Markov(transitions), _normalised(emissions)
        self.symbols = self._emissions.shape[1]
        self._simulated = sample = self.sample(
            _SIMULATED_DOCUMENTS, np.random.default_rng([2511, 341])
        )
        forward = self.surprisals(sample)
        # The reversed process is hidden Markov too, with the reversed chain.
        log_ratios = self._filter(self._chain.backward_transitions, sample) - forward
        # The first half of each document lets the filter forget where it started.
        settled = self.document_length // 2
        rates = [terms[:, settled:].mean(axis=1) for terms in (forward, log_ratios)]
        self.entropy_rate = float(rates[0].mean())
        if math.isfinite(self._shortest_irreversible):
            self.divergence, rates = math.inf, rates[:1]
        else:
            self.divergence = max(0.0, round(float(rates[1].mean()), 14))
        self.simulation_error = max(float(r.std(ddof=1)) for r in rates) / len(sample) ** 0.5

    def sample(self, documents: int, generator: np.random.Generator) -> Symbols:
        states = self._chain.sample(documents, generator)
        return np.stack([_draw(self._emissions[step], generator) for step in states.T], axis=1)

    def _filter(self, transitions: Floats, sequences: Symbols) -> Floats:
        """The forward algorithm."""
        belief, probabilities = self._chain.stationary, []
        for observed in sequences.T:
            joint = belief * self._emissions.T[observed]
            probabilities.append(joint.sum(axis=1))
            belief = joint / np.maximum(probabilities[-1][:, None], 1e-300) @ transitions
        with np.errstate(divide="ignore"):
            return np.asarray(-np.log(np.stack(probabilities, axis=1)))

    def surprisals(self, sequences: Symbols) -> Floats:
        return self._filter(self._chain.transitions, sequences)

    @cached_property
    def _shortest_irreversible(self) -> float:
        """The length of the shortest word that can occur while its reversal cannot.

        A sample could miss such a word, so this searches the sets of states that words lead to.
        """
        moves = np.array([self._chain.transitions, self._chain.backward_transitions]) > 0
        frontier = [np.ones((2, len(self._emissions)), dtype=bool)]
        seen, length = set(), 0
        while frontier:
            length += 1
            possible = [states & emits for states in frontier for emits in self._emissions.T > 0]
            frontier = []
            for states in (s for s in possible if s[0].any() and s.tobytes() not in seen):
                if not states[1].any():
                    return length
                seen.add(states.tobytes())
                frontier.append((states[:, :, None] & moves).any(axis=1))
        return math.inf

    def _blocks(self, length: int) -> Floats | None:
        """P of every word of this length, with one axis for each position."""
        if length * math.log(self.symbols) > math.log(_MAX_ENUMERATED):
            return None
        belief = self._chain.stationary
        for _ in range(length):
            belief = (belief[..., None, :] * self._emissions.T) @ self._chain.transitions
        return np.asarray(belief.sum(axis=-1))

    def block_entropy(self, length: int) -> float | None:
        blocks = self._blocks(length)
        return None if blocks is None else float(entr(blocks).sum())

    def block_divergence(self, length: int) -> float | None:
        if length >= self._shortest_irreversible:
            return math.inf
        if (blocks := self._blocks(length)) is not None:
            return abs(round(float(rel_entr(blocks, blocks.T).sum()), 14))
        if length > self.document_length:
            return None
        sample = self._simulated
        # Short lengths share their words, so that their differences are not mostly noise.
        stride = max(length, 16)
        words = sample[:, : self.document_length // stride * stride].reshape(-1, stride)[:, :length]
        return float((self.surprisals(words[:, ::-1]) - self.surprisals(words)).sum(axis=1).mean())
