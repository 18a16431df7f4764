"""Problems in modular arithmetic that take several steps, for the order of reasoning."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch

from reversal_invariance.models.decoding import decode
from reversal_invariance.models.network import Network
from reversal_invariance.store.files import Record
from reversal_invariance.training.experiments.settings import ProblemSettings
from reversal_invariance.training.experiments.task import Task, Tokens, windows_of
from reversal_invariance.windows.files import PADDING

_HELD_OUT_SHARE = 0.1


class Chains(NamedTuple):
    """Problems of one length. Operation i takes value i to value i + 1."""

    operations: Tokens
    values: Tokens


class Problems(Task):
    """A problem gives a value and operations on it, and asks for the last value.

    A `chain` writes the value first. A `back-substitution` is the same problem written from the
    other end, so that the order in which its unknowns are written is not the one that solves it.

    A test problem opens with a value and two operations that occur nowhere in a training problem.
    """

    def __init__(
        self,
        settings: ProblemSettings,
        kind: str,
        layout: str,
        seed: int,
        independent_test: bool = False,
    ) -> None:
        self._generator = np.random.default_rng(seed)
        self._asking = self._generator.spawn(1)[0] if independent_test else self._generator
        self._kind, self._layout = kind, layout
        self._modulus, self._width = settings.modulus, max(settings.lengths) + 1
        self._context = settings.context
        self._blank, self._ask, self._equals = settings.vocab_size - np.array([4, 3, 2])
        x = np.arange(self._modulus)
        self._results = np.vstack([x[1:, None] + x, x[2:, None] * x]) % self._modulus
        openings = (self._modulus, len(self._results), len(self._results))
        ranks = self._generator.permutation(np.prod(openings)).reshape(openings)
        self._held_out = ranks < _HELD_OUT_SHARE * ranks.size
        self.tests = {n: self._tests(n, settings.questions) for n in settings.lengths}
        count = -(-settings.problems // len(settings.lengths))
        training = [self._training(length, count) for length in settings.lengths]
        rows = (np.vstack([*map(self._rows, part)]) for part in (training, self.tests.values()))
        self.windows = windows_of(next(rows), next(rows), settings.vocab_size)

    def _solved(self, starts: Tokens, operations: Tokens) -> Chains:
        values = [starts]
        for operation in operations.T:
            values.append(self._results[operation, values[-1]])
        return Chains(operations, np.stack(values, axis=1))

    def _training(self, length: int, count: int) -> Chains:
        """Each operation is drawn from those that complete no held-out opening."""
        values = [self._generator.integers(self._modulus, size=count)]
        operations: list[Tokens] = []
        for _ in range(length):
            draws = self._generator.random((count, len(self._results)), dtype=np.float32)
            if operations:
                draws[self._held_out[values[-2], operations[-1]]] = -1
            operations.append(draws.argmax(axis=1))
            values.append(self._results[operations[-1], values[-1]])
        return Chains(np.stack(operations, axis=1), np.stack(values, axis=1))

    def _tests(self, length: int, count: int) -> Chains:
        """At most `count`, all different."""
        openings = np.argwhere(self._held_out)
        first = np.resize(self._asking.permutation(openings), (count, 3))
        rest = self._asking.integers(len(self._results), size=(count, length - 2))
        problems = np.unique(np.hstack([first, rest]), axis=0)
        return self._solved(problems[:, 0], problems[:, 1:])

    def _prompts(self, chains: Chains) -> Tokens:
        """Blanks give all problems one width, so that a step has the same place in each."""
        given = np.column_stack([chains.values[:, 0], self._modulus + chains.operations])
        given = np.pad(
            given, [(0, 0), (0, self._width - given.shape[1])], constant_values=self._blank
        )
        given = given if self._kind == "chain" else given[:, ::-1]
        return np.column_stack([given, np.full(len(given), self._ask)])

    def _solutions(self, chains: Chains) -> Tokens:
        steps = chains.values[:, 1:-1] if self._kind == "chain" else chains.values[:, -2:0:-1]
        answer = np.column_stack([np.full(len(steps), self._equals), chains.values[:, -1]])
        layouts = {
            "in-order": [steps, answer],
            "reversed": [steps[:, ::-1], answer],
            "after": [answer, steps],
            "absent": [answer],
        }
        return np.hstack(layouts[self._layout])

    def _rows(self, chains: Chains) -> Tokens:
        rows = np.hstack([self._prompts(chains), self._solutions(chains)])
        return np.pad(rows, [(0, 0), (0, self._context - rows.shape[1])], constant_values=PADDING)

    def examine(self, model: Network) -> Iterator[Record]:
        """The model writes all that follows the question. Its answer follows its first `=`."""
        rows = []
        for length, chains in self.tests.items():
            prompts = torch.tensor(self._prompts(chains))
            written = decode(model, prompts, self._context - prompts.shape[1]).numpy()
            signs = written[:, :-1] == self._equals
            answers = written[np.arange(len(written)), signs.argmax(axis=1) + 1]
            right = signs.any(axis=1) & (answers == chains.values[:, -1])
            rows.append({"length": length, "value": right.mean(), "questions": len(right)})
        overall = {
            "value": np.mean([row["value"] for row in rows]),
            "questions": sum(row["questions"] for row in rows),
        }
        for row in [*rows, overall]:
            yield row | {"measure": "accuracy", "chance": 1 / self._modulus}
