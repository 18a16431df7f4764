"""Writes a model as a folder that stock `transformers` loads."""

import json
import tempfile
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer, processors

from reversal_invariance.errors import StudyError
from reversal_invariance.imports import load, require_transformers
from reversal_invariance.models.network import Network
from reversal_invariance.models.register import SCHEMES, STOCK, TRANSFORMER
from reversal_invariance.store.files import Record, write_record, write_text
from reversal_invariance.store.hub import NOTE, TOKENIZER

_HOW_TO_READ = {
    "forward": "It reads ordinary text.",
    "token": "It reads tokens in reverse order: tokenize ordinary text, and reverse the ids that "
    "follow the boundary token.",
    "text": "It reads text that is reversed by {reversal}: reverse a text before you tokenize it.",
}


def _check_expressible(network: Network) -> None:
    family, positions = network.shape.family, network.shape.positions
    if family not in (TRANSFORMER, STOCK):
        raise ValueError(
            f"`transformers` has no stock architecture for the family {family}, and a folder that "
            "needs code of its own would not load safely. Its weights are in the study's `runs`."
        )
    if network.shape.recipe == "shift":
        raise ValueError(
            "No stock architecture of `transformers` has the token shift of the recipe `shift`. "
            "Train with `recipe: modern` or `gpt2` to export."
        )
    if family == TRANSFORMER and not SCHEMES[positions].exported_by:
        able = ", ".join(name for name, scheme in SCHEMES.items() if scheme.exported_by)
        raise ValueError(
            f"No stock causal architecture of `transformers` has this block with {positions} "
            f"positions. These can be exported: {able}."
        )


def _stock_model(network: Network) -> Any:
    if network.shape.family == STOCK:
        return network.inner
    return load(SCHEMES[network.shape.positions].exported_by)(network)


def _write_tokenizer(original: Tokenizer, network: Network, folder: Path) -> None:
    """It puts the boundary token in front of a text, and no text can spell that token."""
    tokenizer, boundary = Tokenizer.from_str(original.to_str()), "<|boundary|>"
    while tokenizer.token_to_id(boundary) is not None:
        boundary = f"<{boundary}>"
    tokenizer.add_special_tokens([boundary])
    if tokenizer.token_to_id(boundary) != network.boundary_id:
        raise ValueError("The tokenizer skips some ids, so it cannot take a boundary token.")
    tokenizer.post_processor = processors.TemplateProcessing(
        single=f"{boundary} $A", special_tokens=[(boundary, network.boundary_id)]
    )
    tokenizer.save(str(folder / TOKENIZER))
    settings = {
        "tokenizer_class": "PreTrainedTokenizerFast",
        "bos_token": boundary,
        "eos_token": boundary,
        "split_special_tokens": True,
        "clean_up_tokenization_spaces": False,
        "model_max_length": network.shape.context,
    }
    write_text(folder / "tokenizer_config.json", json.dumps(settings, indent=1) + "\n")


def _readme(note: Record) -> str:
    way = "forward" if note["direction"] == "forward" else note["reversal"]
    return (
        f"# A {note['direction']} language model\n\n"
        f"{_HOW_TO_READ.get(way, _HOW_TO_READ['text']).format_map(note)} Its context is "
        f"{note['context']} tokens. It was exported by reversal-invariance, and `{NOTE}` names "
        "its run.\n"
    )


def export(network: Network, tokenizer: Tokenizer, note: Record, folder: Path) -> None:
    _check_expressible(network)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise FileExistsError(f"{folder} is there already. Name a new or empty folder.")
    try:
        require_transformers("`export`")
    except StudyError as error:
        raise ModuleNotFoundError(str(error)) from None
    folder.mkdir(parents=True, exist_ok=True)
    # Nothing appears in the folder until all of it is written.
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        draft = Path(scratch)
        _stock_model(network).save_pretrained(draft)
        _write_tokenizer(tokenizer, network, draft)
        write_record(draft / NOTE, note)
        write_text(draft / "README.md", _readme(note))
        for file in sorted(draft.iterdir(), key=lambda file: file.name == TOKENIZER):
            file.rename(folder / file.name)
