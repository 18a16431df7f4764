"""The recurrent families: embeddings, torch's own LSTM or GRU layers, and a linear head."""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from reversal_invariance.models.loss import chunked_mean, surprisals
from reversal_invariance.models.network import Network
from reversal_invariance.models.settings import Architecture


def _normed(x: Tensor) -> Tensor:
    """Without it, the gates saturate to give the head its tokens' frequencies, and then stall."""
    return F.layer_norm(x, x.shape[-1:])


def _rightwards(layer: nn.Module, x: Tensor) -> Tensor:
    states: Tensor = layer(x)[0]
    return states


class _Recurrent(Network):
    kind: type[nn.LSTM] | type[nn.GRU]

    def __init__(self, shape: Architecture, vocab_size: int) -> None:
        super().__init__(shape, vocab_size)
        self.embedding = nn.Parameter(torch.randn(vocab_size, shape.width))
        self.layers = nn.ModuleList(
            self.kind(shape.width, shape.width, batch_first=True) for _ in range(shape.layers)
        )
        self.head = nn.Linear(shape.width, vocab_size, bias=False).weight

    def _states(
        self, inputs: Tensor, through: Callable[[nn.Module, Tensor], Tensor] = _rightwards
    ) -> Tensor:
        # Autocast would run these in float16, whose gradients underflow without a scaler.
        with torch.autocast(inputs.device.type, enabled=False):
            first, *others = self.layers
            x = through(first, F.embedding(inputs, self.embedding))
            for layer in others:
                x = x + through(layer, _normed(x))
        return _normed(x)

    def forward(self, inputs: Tensor) -> Tensor:
        return F.linear(self._states(inputs), self.head)

    def _leftwards(self, layer: nn.Module, x: Tensor) -> Tensor:
        """As the leftward half of a bidirectional layer, so that no input is flipped."""
        both = self.kind(self.width, self.width, batch_first=True, bidirectional=True).to(x)
        weights = {f"{name}_reverse": weight for name, weight in layer.state_dict().items()}
        both.load_state_dict(both.state_dict() | weights)
        states: Tensor = both(x)[0][..., self.width :]
        return states

    def mirrored(self, inputs: Tensor) -> Tensor:
        return F.linear(self._states(inputs, self._leftwards), self.head)

    def features(self, tokens: Tensor) -> Tensor:
        return self._states(self.inputs_for(tokens))

    def _mean(self, x: Tensor, tokens: Tensor) -> Tensor:
        if x.is_cuda:
            return surprisals(F.linear(x, self.head), tokens).mean()
        return chunked_mean(x, self.head, tokens)

    def mean_nll(self, tokens: Tensor, compiled: bool = False) -> Tensor:
        return self._mean(self.features(tokens), tokens)

    def mean_and_each_nll(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        x = self.features(tokens)
        return self._mean(x, tokens), surprisals(F.linear(x, self.head), tokens)


class Lstm(_Recurrent):
    kind = nn.LSTM


class Gru(_Recurrent):
    kind = nn.GRU
