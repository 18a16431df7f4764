"""A causal model of the `transformers` library, as a `Network`."""

import copy
from typing import Any

import torch
import transformers
from torch import Tensor

from reversal_invariance.errors import StudyError
from reversal_invariance.models.network import Network, Reading, device_of, in_mode
from reversal_invariance.models.settings import Architecture
from reversal_invariance.store.files import Record

# Training holds about fourteen copies of them on one machine.
_MOST_PARAMETERS = 2 * 10**9
# In log-probability. Float32 rounds by under a tenth of this.
_ROUNDING = 5e-3
_TRIALS = 2
_REACHES = ("sliding_window", "attention_chunk_size")
_DECIDED_BY_TOKENIZER = ("vocab_size", "bos_token_id", "eos_token_id", "pad_token_id")
# Each of these can make `transformers` fetch code.
_REFUSED = ("auto_map", "attn_implementation", "experts_implementation", "quantization_config")

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def class_for(model_type: object) -> Any:
    """The causal model that ships with the library. A model's own code is never run."""
    is_known = isinstance(model_type, str) and model_type in transformers.CONFIG_MAPPING
    config = transformers.CONFIG_MAPPING[model_type] if is_known else None
    if config not in transformers.MODEL_FOR_CAUSAL_LM_MAPPING:
        raise StudyError(
            f"transformers {transformers.__version__} has no causal language model with the "
            f"`model_type` {model_type!r}, and no code from a hub is run. Use one such as llama or "
            "gpt2."
        )
    return transformers.MODEL_FOR_CAUSAL_LM_MAPPING[config]


def plain_attention(kind: Any) -> str:
    return "sdpa" if kind._supports_sdpa else "eager"


def _config(given: Record, vocab_size: int, context: int) -> Any:
    settings = copy.deepcopy(given)
    class_for(model_type := settings.pop("model_type"))
    default = transformers.AutoConfig.for_model(model_type)
    for key in settings:
        if key.lstrip("_").startswith(_DECIDED_BY_TOKENIZER + _REFUSED):
            raise StudyError(f"`config.{key}` is not yours to set in a study. Remove it.")
    # A padding id would freeze one token's row, which is another token in the other direction.
    ids = (vocab_size, vocab_size - 1, vocab_size - 1, None)
    ours = dict(zip(_DECIDED_BY_TOKENIZER, ids, strict=True))
    if "max_position_embeddings" in vars(default).keys() | default.attribute_map.keys():
        name = default.attribute_map.get("max_position_embeddings", "max_position_embeddings")
        limit = settings.pop("max_position_embeddings", None) or settings.get(name) or context
        if limit < context:
            raise StudyError(f"`config.{name}` is below the context of {context}. Remove it.")
        ours[name] = limit
    config = transformers.AutoConfig.for_model(model_type, **settings | ours)
    for key in settings:
        # The library keeps a misspelt key, and builds the model of its defaults.
        if key in vars(config) and not hasattr(default, key):
            raise StudyError(f"`config.{key}` is no key of {type(config).__name__}. Correct it.")
    return config


def _build(given: Record, vocab_size: int, context: int) -> Any:
    config = _config(given, vocab_size, context)
    options: Record = {"attn_implementation": plain_attention(class_for(config.model_type))}
    options |= {"trust_remote_code": False, "dtype": torch.float32}
    with torch.random.fork_rng(devices=[]), torch.device("meta"):
        count = transformers.AutoModelForCausalLM.from_config(config, **options).num_parameters()
    if count > _MOST_PARAMETERS:
        raise StudyError(
            f"`config` gives {count:,} parameters, over the limit of {_MOST_PARAMETERS:,}. Keys "
            "that it leaves out take the library's defaults, so name the layers and widths."
        )
    return transformers.AutoModelForCausalLM.from_config(config, **options)


class Stock(Network):
    """Built from `shape.config`, unless `inner` is a model that is trained already."""

    def __init__(self, shape: Architecture, vocab_size: int, inner: Any = None) -> None:
        super().__init__(shape, vocab_size)
        try:
            self.inner = inner or _build(shape.config, vocab_size, shape.context)
        except StudyError:
            raise
        except Exception as error:  # Each architecture refuses in its own way.
            raise StudyError(f"transformers refuses `config`: {error}") from None
        self.width = self.inner.get_input_embeddings().weight.shape[1]

    def forward(self, inputs: Tensor) -> Tensor:
        logits: Tensor = self.inner(input_ids=inputs, use_cache=False).logits
        return logits

    def _read_in(self, order: Tensor, inputs: Tensor, positions: Tensor) -> Tensor:
        """Each input attends to those that come no later in `order`, wherever they stand."""
        hidden = order[None] > order[:, None]
        dtype = self.inner.dtype
        mask = hidden.to(dtype) * torch.finfo(dtype).min
        logits: Tensor = self.inner(
            input_ids=inputs,
            attention_mask=mask.expand(len(inputs), 1, -1, -1),
            position_ids=positions.expand(len(inputs), -1),
            use_cache=False,
        ).logits
        return logits

    def logits_under(self, inputs: Tensor, reading: Reading) -> Tensor:
        """A mirrored reading reverses the mask. Only the corrected one flips the positions too."""
        if reading is Reading.CAUSAL:
            return self.forward(inputs)
        index = torch.arange(inputs.shape[1], device=inputs.device)
        order = index.flip(0)
        return self._read_in(order, inputs, order if reading is Reading.MIRRORED else index)

    @torch.no_grad()
    def obstacle_to_mirroring(self) -> str:
        """Tried on shuffled windows and not on mirrored ones, so that the theorem can fail."""
        generator, length = torch.Generator().manual_seed(0), self.shape.context
        config = self.inner.config.get_text_config()
        # Our mask would replace its own. If that hides only a token or two, a trial can miss it.
        for name in (name for name in _REACHES if 0 < (getattr(config, name, 0) or 0) < length):
            return f"its `{name}` is shorter than the context"
        inputs = torch.randint(self.vocab_size, (_TRIALS, length), generator=generator)
        order = torch.randperm(length, generator=generator)
        inputs, order = inputs.to(device_of(self)), order.to(device_of(self))
        with in_mode(self, training=False):
            plain = self.forward(inputs).log_softmax(dim=2)[:, order]
            try:
                shuffled = self._read_in(order, inputs[:, order], order).log_softmax(dim=2)
            except Exception:  # Each architecture refuses in its own way.
                return "it does not take an attention mask and position ids"
        if (shuffled - plain).abs().max() <= _ROUNDING:
            return ""
        return "order reaches it by other ways than an attention mask and position ids"
