"""Several runs of one shape as one model, so that a step launches each kernel once for all."""

import copy
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from reversal_invariance.models.loss import surprisals
from reversal_invariance.models.network import Reading, State
from reversal_invariance.models.transformer import ALIGNED_ROWS, Transformer


def _stacked(weights: Sequence[Tensor]) -> nn.Parameter:
    return nn.Parameter(torch.stack([weight.detach() for weight in weights]))


def _each_times_its_own(x: Tensor, weights: Tensor) -> Tensor:
    products = torch.bmm(x.reshape(len(weights), -1, x.shape[-1]), weights.mT)
    return products.view(*x.shape[:-1], -1)


class _Linears(nn.Module):
    def __init__(self, layers: Sequence[nn.Linear]) -> None:
        super().__init__()
        self.weight = _stacked([layer.weight for layer in layers])

    def forward(self, x: Tensor) -> Tensor:
        return _each_times_its_own(x, self.weight)


class Stack(Transformer):
    """Its batch holds each run's windows in turn. The runs share no weight and no gradient."""

    def __init__(self, models: Sequence[Transformer]) -> None:
        first = models[0]
        if first.shape.recipe == "gpt2" or list(first.positions.parameters()):
            raise ValueError("A stack takes no biases, gains or trained positions.")
        super().__init__(first.shape, first.vocab_size)
        self.runs, self.blocks = len(models), copy.deepcopy(first.blocks)
        self.embedding = _stacked([model.embedding for model in models])
        self.head = _stacked([model.head for model in models])
        for name, layer in first.blocks.named_modules():
            if isinstance(layer, nn.Linear):
                layers = [model.blocks.get_submodule(name) for model in models]
                self.blocks.set_submodule(name, _Linears(layers))

    def state_of(self, run: int) -> State:
        weights = dict(self.named_parameters())
        return {name: t[run] if name in weights else t for name, t in self.state_dict().items()}

    def mean_nll(self, tokens: Tensor, compiled: bool = False) -> Tensor:
        """The sum of the runs' own losses."""
        owners = torch.arange(len(tokens), device=tokens.device) // (len(tokens) // self.runs)
        rows = self.inputs_for(tokens) + self.vocab_size * owners[:, None]
        x = nn.functional.embedding(rows, self.embedding.flatten(0, 1))
        x = self.positions.add_to(x, right_aligned=False)
        mask = self._mask(x, Reading.CAUSAL)
        for block in self.blocks:
            x = block(x, self.positions, mask)
        head = nn.functional.pad(self.head, (0, 0, 0, -self.vocab_size % ALIGNED_ROWS))
        logits = _each_times_its_own(self.norm(x), head)[..., : self.vocab_size]
        return self.runs * surprisals(logits, tokens).mean()
