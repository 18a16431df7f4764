"""Loads a published model in float32, from safetensors and with the library's own code."""

from dataclasses import replace
from pathlib import Path

import torch

from reversal_invariance.errors import StudyError
from reversal_invariance.models.register import STOCK
from reversal_invariance.models.settings import Architecture
from reversal_invariance.models.stock import Stock, class_for, plain_attention
from reversal_invariance.models.validation import check_causal
from reversal_invariance.store.hub import CONFIG, read_json

_CUTS = 4


def _boundary(model: Stock) -> int:
    config = model.inner.config.get_text_config()
    for name in ("bos_token_id", "eos_token_id"):
        found = getattr(config, name, None)
        found = found[0] if isinstance(found, list) and found else found
        if isinstance(found, int) and 0 <= found < model.vocab_size:
            return found
    raise StudyError(f"Its {CONFIG} has no `bos_token_id` or `eos_token_id` to start a window.")


def load_published(folder: Path, context: int, device: str) -> Stock:
    config = read_json(folder / CONFIG)
    kind = class_for(config.get("model_type"))
    for key in ("quantization_config", "transformers_weights"):
        if config.get(key):
            raise StudyError(f"Its {CONFIG} has `{key}`. Only plain safetensors are loaded.")
    try:
        inner, loaded = kind.from_pretrained(
            folder,
            use_safetensors=True,
            trust_remote_code=False,
            local_files_only=True,
            attn_implementation=plain_attention(kind),
            experts_implementation="eager",
            dtype=torch.float32,
            output_loading_info=True,
        )
    except Exception as error:  # Each architecture refuses in its own way.
        raise StudyError(f"transformers cannot load it: {error}") from None
    if missing := sorted(loaded["missing_keys"]):
        raise StudyError(f"Its weights lack {missing[0]}, which would be left random.")
    shape = replace(Architecture(0, 0, 0, "", context), family=STOCK)
    model = Stock(shape, inner.config.get_text_config().vocab_size, inner).to(device).eval()
    check_causal(model, most_cuts=_CUTS)
    model.boundary_id = _boundary(model)
    return model
