"""Refuses a model that would not make a fair pair: it must be causal, and Φπ must fit it."""

import torch
from torch import Tensor

from reversal_invariance.errors import StudyError
from reversal_invariance.models.maps import permute_vocabulary
from reversal_invariance.models.network import Network, device_of, in_mode
from reversal_invariance.windows.files import spread

# In log-probability. A causal model repeats its arithmetic, unless it routes tokens to experts.
_ROUNDING = 1e-4
_RELABELLED_ROUNDING = 1e-3
_NOISE = 0.05


def _log_probabilities(model: Network, inputs: Tensor) -> Tensor:
    with torch.random.fork_rng(devices=[inputs.device] if inputs.is_cuda else []):
        torch.manual_seed(0)  # The same dropout in every call.
        logits = model(inputs)
    if getattr(logits, "shape", None) != (*inputs.shape, model.vocab_size):
        found = list(logits.shape) if isinstance(logits, Tensor) else type(logits).__name__
        raise StudyError(
            f"Its `forward` gives {found}, where logits shaped batch × position × vocabulary "
            f"would be {[*inputs.shape, model.vocab_size]}."
        )
    return torch.log_softmax(logits, dim=2)


def _random_inputs(model: Network) -> Tensor:
    generator = torch.Generator().manual_seed(0)
    size = (1, model.shape.context)
    return torch.randint(model.vocab_size - 1, size, generator=generator).to(device_of(model))


@torch.no_grad()
def check_causal(model: Network, training: bool = False, most_cuts: int = 64) -> None:
    """Change all the inputs after a cut. No prediction up to the cut may move."""
    inputs = _random_inputs(model)
    with in_mode(model, training):
        original = _log_probabilities(model, inputs)
        for cut in (1 + spread(model.shape.context - 1, most_cuts)).tolist():
            changed = inputs.clone()
            changed[:, cut:] = (changed[:, cut:] + 1) % (model.vocab_size - 1)
            before = (_log_probabilities(model, changed) - original)[:, :cut]
            if (moved := before.nan_to_num().abs().max()) > _ROUNDING:
                raise StudyError(
                    f"It can see its target{' while it trains' if training else ''}: a change to "
                    f"the inputs after the first {cut} moves an earlier prediction by {moved:.2g} "
                    "nats. Each position may use only its own input and those on its left."
                )


def _check_windows_apart(model: Network, training: bool) -> None:
    one = _random_inputs(model)
    other = (one + 1) % (model.vocab_size - 1)
    with in_mode(model, training):
        both = _log_probabilities(model, torch.cat([one, one]))
        for kept, batch in enumerate([[one, other], [other, one]]):
            moved = (_log_probabilities(model, torch.cat(batch)) - both)[kept].abs().max()
            if moved > _ROUNDING:
                raise StudyError(
                    f"One window of a batch moves the predictions for another, by {moved:.2g} "
                    "nats. Inputs are shaped batch × position, as under `batch_first=True`."
                )


@torch.no_grad()
def _check_relabelling(model: Network) -> None:
    inputs, last = _random_inputs(model), torch.tensor([model.vocab_size - 1])
    generator = torch.Generator().manual_seed(0)
    permutation = torch.cat([torch.randperm(model.vocab_size - 1, generator=generator), last])
    mapped = model.with_state(permute_vocabulary(model, model.state_dict(), permutation))
    original = _log_probabilities(model, inputs)
    if not original.isfinite().all():
        raise StudyError("Its `forward` gives logits that are not finite.")
    found = _log_probabilities(mapped, permutation[inputs])[..., permutation]
    if not (found - original).abs().max() <= _RELABELLED_ROUNDING:
        raise StudyError(
            "Its tokens cannot be relabelled, so the two directions cannot start alike. Keep all "
            "that belongs to a token in parameters or buffers with an axis of exactly "
            "`vocab_size`, and treat no id but the last in a special way."
        )


@torch.no_grad()
def validate(model: Network) -> None:
    """Spoils the weights: layers that start at zero would hide a fault."""
    if not any(weight.requires_grad for weight in model.parameters()):
        raise StudyError("It has no parameters to train.")
    for weight in model.parameters():
        weight.add_(torch.randn_like(weight), alpha=_NOISE)
    check_causal(model.eval())
    _check_relabelling(model)
    check_causal(model, training=True)
    for training in (False, True):
        _check_windows_apart(model, training)
