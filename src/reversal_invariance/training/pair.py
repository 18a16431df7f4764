"""Trains a model for each direction, or a forward one by itself."""

import torch

from reversal_invariance.corpus.settings import DIRECTIONS
from reversal_invariance.models.building import build_network
from reversal_invariance.models.maps import permute_vocabulary
from reversal_invariance.models.network import Network
from reversal_invariance.models.settings import Architecture
from reversal_invariance.training.progress import Progress
from reversal_invariance.training.run import Conditions, Trained, train_run

# torch's generator reads only the low 32 bits of a seed. This flips the highest of them.
_TWIN = 1 << 31


def _fresh(shape: Architecture, conditions: Conditions, seed: int) -> Network:
    torch.manual_seed(seed)
    return build_network(shape, conditions.windows.vocab_size)


def train_pair(shape: Architecture, conditions: Conditions, label: str) -> list[Trained]:
    """A model for each direction. The reversed one starts from Φπ(θ)."""
    forward = _fresh(shape, conditions, conditions.seed)
    permutation = torch.tensor(conditions.windows.permutation)
    state = permute_vocabulary(forward, forward.state_dict(), permutation)
    progress = Progress(label, DIRECTIONS, conditions.training.steps)
    starts = zip(DIRECTIONS, [forward, forward.with_state(state)], strict=True)
    return [train_run(model, direction, conditions, progress) for direction, model in starts]


def train_forward(
    shape: Architecture, conditions: Conditions, label: str, twin: bool = False
) -> list[Trained]:
    """A twin has the batches of its pair. From the same weights too, it would be a mere copy."""
    model = _fresh(shape, conditions, conditions.seed ^ _TWIN if twin else conditions.seed)
    progress = Progress(label, ["forward"], conditions.training.steps)
    return [train_run(model, "forward", conditions, progress)]
