"""Where the tokens of a paired window stand in the text as it is written."""

import numpy as np
from numpy.typing import NDArray

from reversal_invariance.corpus.reversal import split_units, unit_edges
from reversal_invariance.tokenization.bpe import Ids
from reversal_invariance.tokenization.pair import TokenizerPair


def _spelled(pair: TokenizerPair, side: int, ids: Ids) -> list[bytes]:
    """The boundary token stands between documents as a line break."""
    return [pair.spellings[side][i] if i < pair.vocab_size else b"\n" for i in ids.tolist()]


def _offsets(pair: TokenizerPair, side: int, ids: Ids) -> Ids:
    return np.cumsum([0, *map(len, _spelled(pair, side, ids))])


def text_of(pair: TokenizerPair, forward: Ids) -> str:
    return b"".join(_spelled(pair, 0, forward)).decode()


def character_edges(pair: TokenizerPair, forward: Ids) -> NDArray[np.bool_]:
    """For each place between forward tokens, both ends included: is it between two characters?"""
    return unit_edges(text_of(pair, forward), "codepoint")[_offsets(pair, 0, forward)]


def _characters_of(text: str) -> Ids:
    """For each byte, the character that it is part of."""
    return np.repeat(np.arange(len(text)), [len(letter.encode()) for letter in text])


def token_places(pair: TokenizerPair, forward: Ids, backward: Ids, side: int) -> Ids:
    """For each token of one side, as it is read: its first character, and the one past its last.

    Tokens that share a character each cover all of it. A token that joins parts of two reversed
    words covers all that lies between them.
    """
    if side and pair.reversal == "token":
        return token_places(pair, forward, backward, 0)[::-1]
    text = text_of(pair, forward)
    order = np.arange(len(text))
    if side:
        lengths = [len(unit) for unit in split_units(text, pair.reversal)]
        order = np.concatenate(np.split(order, np.cumsum(lengths)[:-1])[::-1])
    characters = order[_characters_of("".join(text[index] for index in order))]
    offsets = _offsets(pair, side, (forward, backward)[side])
    places, end = [], 0
    for covered in np.split(characters, offsets[1:-1]):
        # An external token may stand for no text.
        start, end = (covered.min(), covered.max() + 1) if len(covered) else (end, end)
        places.append((start, end))
    return np.array(places)
