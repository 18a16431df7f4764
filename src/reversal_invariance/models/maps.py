"""The paper's parameter maps. They are linear, so they also carry gradients and directions."""

from torch import Tensor

from reversal_invariance.models.network import Network, State


def permute_vocabulary(model: Network, state: State, permutation: Tensor) -> State:
    """Φπ of Eq. 4: row π(v) of E' is row v of E.

    The paper permutes the columns of W. W is |V| × d like E, so it is the rows that must move.
    """
    inverse, mapped = permutation.argsort(), dict(state)
    for name, axis in model.vocabulary_axes:
        mapped[name] = mapped[name].index_select(axis, inverse.to(mapped[name].device))
    return mapped


def mirror_as_written(model: Network, state: State, permutation: Tensor) -> State:
    """Ψ of Theorem 4.5, with positions handled as Remark 4.4 says."""
    return permute_vocabulary(model, state, permutation) | model.mirror_weights_as_written(state)


def mirror(model: Network, state: State, permutation: Tensor) -> State:
    """Ψ of Theorem 4.5, with positions handled so that it holds."""
    return permute_vocabulary(model, state, permutation) | model.mirror_weights(state)
