"""The family of walks with one entropy rate, on which an objective's term can be calibrated."""

from collections.abc import Iterator

import numpy as np

from reversal_invariance.corpus.synthetic.kinds import fixed_entropy
from reversal_invariance.models.network import Network
from reversal_invariance.models.scoring import token_losses
from reversal_invariance.store.files import Record
from reversal_invariance.training.experiments.settings import WALK_CONTEXT
from reversal_invariance.training.experiments.task import Task, windows_of

_TRAINING_DOCUMENTS, _TEST_DOCUMENTS = 1024, 64


class Walks(Task):
    def __init__(self, asymmetry: float, seed: int) -> None:
        self._process = fixed_entropy(asymmetry)
        generator = np.random.default_rng(seed)
        training, self._test = (
            self._process.sample(documents, generator).reshape(-1, WALK_CONTEXT)
            for documents in (_TRAINING_DOCUMENTS, _TEST_DOCUMENTS)
        )
        self.labels = {
            "entropy_rate": self._process.entropy_rate,
            "divergence": self._process.divergence,
        }
        self.windows = windows_of(training, self._test, self._process.symbols + 1)

    def examine(self, model: Network) -> Iterator[Record]:
        """The loss has the luck of the sample taken out, by a perfect model's loss on it."""
        perfect = self._process.surprisals(self._test)
        assert perfect is not None
        excess = (token_losses(model, self._test) - perfect)[:, 1:].mean()
        yield {"measure": "nats", "value": self._process.entropy_rate + excess}
