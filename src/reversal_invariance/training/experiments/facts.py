"""Facts that link two invented names, for the reversal curse."""

import itertools
from collections.abc import Iterator

import numpy as np
import torch

from reversal_invariance.models.decoding import decode
from reversal_invariance.models.network import Network
from reversal_invariance.models.scoring import token_losses
from reversal_invariance.store.files import Record
from reversal_invariance.training.experiments.settings import PHRASINGS, FactSettings
from reversal_invariance.training.experiments.task import Task, Tokens, windows_of

# How each treatment shows a statement on its two visits.
_FORMS = {
    "forward": ("forward", "forward"),
    "reversed": ("reversed", "reversed"),
    "mixed": ("forward", "reversed"),
    "entities": ("forward", "entities"),
}
_WRONG_NAMES = 4


class Facts(Task):
    """A statement is `. A relation B .` or, in the other order, `. B relation A .`.

    Each order has its own relation tokens, one for each phrasing. Every fact keeps one phrasing
    back for its questions. The first half of the facts is stated in one order, the rest in both.
    """

    def __init__(self, settings: FactSettings, treatment: str, seed: int) -> None:
        generator = np.random.default_rng(seed)
        self._length, syllables = settings.name_tokens, settings.syllables
        # Each place in a name has its own syllables, so that no name is another one reversed.
        numbers = generator.choice(syllables**self._length, (2, 2 * settings.facts), replace=False)
        places = np.arange(self._length)
        self.names = numbers[..., None] // syllables**places % syllables + syllables * places
        self._relations, self._stop = self._length * syllables, settings.vocab_size - 2
        self._kept_back = generator.integers(PHRASINGS, size=2 * settings.facts)
        one_order, both_orders = np.arange(2 * settings.facts).reshape(2, -1)
        self.groups = {"one-order": one_order, "both-orders": both_orders}
        self._forms = _FORMS[treatment]
        stated = [(one_order, 0), (both_orders, 0), (both_orders, 1)]
        rows = np.concatenate(
            [
                self.statements(facts, order, form, shift)
                for form in self._forms
                for (facts, order), shift in itertools.product(stated, range(1, PHRASINGS))
            ]
        )
        # A name is a word, and so is every token that is no syllable.
        others = list(range(self._relations, self._stop + 1))
        ends, starts = range(self._relations - syllables, self._relations), range(syllables)
        edges = {"word": [[*ends, *others], [*starts, *others]]}
        self.windows = windows_of(rows, rows, settings.vocab_size, edges)

    def statements(self, facts: Tokens, order: int, form: str, shift: int = 0) -> Tokens:
        """With no shift, in the phrasing that each fact keeps back."""
        first, second = self.names[order, facts], self.names[1 - order, facts]
        relation = (
            self._relations + order * PHRASINGS + (self._kept_back[facts] + shift) % PHRASINGS
        )
        if form == "entities":
            first, second = second, first
        words = np.column_stack([first, relation, second])
        words = words[:, ::-1] if form == "reversed" else words
        return np.pad(words, [(0, 0), (1, 1)], constant_values=self._stop)

    def _recall(self, model: Network, statements: Tokens) -> Iterator[Record]:
        prompts, answers = np.split(statements[:, :-1], [self._length + 2], axis=1)

        def log_likelihood(names: Tokens) -> float:
            losses = token_losses(model, np.hstack([prompts, names]))
            return -float(losses[:, -self._length :].sum(axis=1).mean())

        written = decode(model, torch.tensor(prompts), self._length).numpy()
        accuracy, count = (written == answers).all(axis=1).mean(), len(answers)
        right = log_likelihood(answers)
        # The answers to the group's other questions are as familiar to the model as the right one.
        shifts = range(1, _WRONG_NAMES + 1)
        wrong = np.mean([log_likelihood(np.roll(answers, shift, axis=0)) for shift in shifts])
        yield {"measure": "accuracy", "value": accuracy, "chance": 1 / count, "questions": count}
        yield {"measure": "log-likelihood", "value": right, "chance": wrong}
        yield {"measure": "log-ratio", "value": right - wrong, "chance": 0}

    def examine(self, model: Network) -> Iterator[Record]:
        """Questions are put in each direction of text that the model has read."""
        readings = [form for form in ("forward", "reversed") if form in self._forms]
        for reading, group, order in itertools.product(readings, self.groups, (0, 1)):
            labels = {"reading": reading, "facts": group, "order": ("trained", "other")[order]}
            for row in self._recall(model, self.statements(self.groups[group], order, reading)):
                yield labels | row
