"""The effects that a cell's runs can tell apart.

With D a text and TD its reversal, a seed of a crossed cell has four runs. Each letter is 100 × the
log of a run's loss per byte.

                               reads D   reads TD
    tokenizer trained on D        a         b
    tokenizer trained on TD       d         c

In b and d the tokens are the mirror images of those that were learned. Any other cell has one pair.
"""

from typing import TYPE_CHECKING

from reversal_invariance.store.files import Record
from reversal_invariance.tokenization.settings import CROSSED, STABLE_PAIRINGS

if TYPE_CHECKING:
    from reversal_invariance.measurement.pooling import Floats

DIRECTION, TOKEN_REVERSAL, RETOKENIZED = "direction", "token-reversal", "retokenized"
MODEL, COUNTS = "model", "counts"

# The weights of a, b, d and c, laid out as above.
WEIGHTS = {
    DIRECTION: ((-0.5, 0.5), (-0.5, 0.5)),
    "side": ((-0.5, 0.5), (0.5, -0.5)),
    "tokenizer": ((-0.5, -0.5), (0.5, 0.5)),
    TOKEN_REVERSAL: ((-1, 1), (0, 0)),
    RETOKENIZED: ((-1, 0), (0, 1)),
}


def effect_of(cell: Record) -> str:
    """What the gap of a cell with these columns measures."""
    # An exact pair with no vocabulary to learn reads single symbols, which have no side.
    has_no_side = cell["pairing"] == "exact" and "vocab_size" in cell and not cell["vocab_size"]
    if cell["pairing"] == CROSSED or has_no_side:
        return DIRECTION
    return TOKEN_REVERSAL if cell["pairing"] in STABLE_PAIRINGS else RETOKENIZED


def effects_of(cell: Record) -> list[str]:
    """All that its runs give. The first is its gap."""
    return list(WEIGHTS) if cell["pairing"] == CROSSED else [effect_of(cell)]


def gap_of(losses: "Floats") -> "Floats":
    """Reversed minus forward, from log losses shaped … × pair × direction × block."""
    gaps: Floats = (losses[..., 1, :] - losses[..., 0, :]).mean(axis=-2)
    return gaps


def effect_in(losses: "Floats", effect: str) -> "Floats":
    """From the same. One pair has only its gap to give."""
    if losses.shape[-3] == 1:
        return gap_of(losses)
    found: Floats = (losses.swapaxes(-1, -2).swapaxes(-2, -3) * WEIGHTS[effect]).sum(axis=(-1, -2))
    return found
