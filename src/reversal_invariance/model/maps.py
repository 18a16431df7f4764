"""The paper's parameter maps. They are linear, so they also carry gradients and directions."""

from torch import Tensor

from reversal_invariance.model.positions import Positions, State


def permute_vocabulary(state: State, permutation: Tensor) -> State:
    """Φπ of Eq. 4: row π(v) of E' is row v of E.

    The paper permutes the columns of W. W is |V| × d like E, so it is the rows that must move.
    """
    inverse = permutation.argsort()
    return state | {name: state[name][inverse] for name in ("embedding", "head") if name in state}


def mirror_as_written(state: State, permutation: Tensor, positions: Positions) -> State:
    """Ψ of Theorem 4.5, with positions handled as Remark 4.4 says."""
    return permute_vocabulary(state, permutation) | positions.mirror_as_written(state)


def mirror(state: State, permutation: Tensor, positions: Positions) -> State:
    """Ψ of Theorem 4.5, with positions handled so that it holds."""
    return permute_vocabulary(state, permutation) | positions.mirror(state)
