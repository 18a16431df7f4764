"""Other people's tokenizers, from their tokenizer.json."""

import json
from pathlib import Path

from tokenizers import Tokenizer

from reversal_invariance.errors import StudyError
from reversal_invariance.store.files import Record
from reversal_invariance.tokenization.spelling import BYTE_PIECE, steps_of

MOST_TOKENS = 500_000
_OUT_OF_REACH = 1000
_WITHOUT_LEADING_SPACE: dict[str, Record] = {
    "Prepend": {"prepend": ""},
    "Metaspace": {"prepend_scheme": "never"},
    "ByteLevel": {"add_prefix_space": False},
}


def _keep_special_pieces_from_text(about: Record) -> None:
    """A unigram model would match a typed `</s>` or `<0x41>` like any other piece."""
    model = about["model"]
    special = {token["content"] for token in about["added_tokens"] if token["special"]}
    lowest = min(score for _, score in model["vocab"])
    for piece in model["vocab"]:
        if piece[0] in special or (model["byte_fallback"] and BYTE_PIECE.fullmatch(piece[0])):
            piece[1] = lowest - _OUT_OF_REACH


def _drop_leading_space(about: Record) -> None:
    for part in ("normalizer", "pre_tokenizer", "decoder"):
        for step in steps_of(about[part]):
            step |= _WITHOUT_LEADING_SPACE.get(step["type"], {})
    for step in steps_of(about["decoder"]):
        step |= {"start": 0} if step["type"] == "Strip" else {}


def read_external(file: Path, leading_space: bool) -> Tokenizer:
    """It adds no token, cuts off none, and reads a special token that is typed in a text as text.

    SentencePiece puts a space in front of every text. That is kept only if `leading_space`.
    """
    try:
        about = json.loads(Tokenizer.from_str(file.read_text(encoding="utf-8-sig")).to_str())
    except Exception as error:  # `tokenizers` has no class of error.
        raise StudyError(f"{file} is no tokenizer.json in UTF-8: {error}.") from None
    about |= dict.fromkeys(("truncation", "padding", "post_processor"))
    if about["model"]["type"] == "Unigram":
        _keep_special_pieces_from_text(about)
    if about["model"]["type"] == "BPE":
        about["model"]["dropout"] = None
    if not leading_space:
        _drop_leading_space(about)
    tokenizer = Tokenizer.from_str(json.dumps(about))
    if not 0 < max(tokenizer.get_vocab().values(), default=0) < MOST_TOKENS:
        raise StudyError(f"{file} must have from 2 to {MOST_TOKENS:,} token ids.")
    tokenizer.encode_special_tokens = True
    return tokenizer
