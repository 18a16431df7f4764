"""Models on disk, as safetensors with their shape in the header."""

import json
from dataclasses import asdict
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save

from reversal_invariance.errors import DamagedError
from reversal_invariance.models.building import build_network
from reversal_invariance.models.network import Network, State
from reversal_invariance.models.settings import Architecture
from reversal_invariance.store.files import FORMAT, atomic, check_format


def unshared(state: State) -> State:
    """Copies on the CPU. Safetensors refuses tensors that share memory, as tied ones do."""
    return {
        name: tensor.to("cpu", copy=True, memory_format=torch.contiguous_format)
        for name, tensor in state.items()
    }


def save_model(model: Network, path: Path) -> None:
    # One key, since safetensors writes several in no fixed order.
    about = {"format": FORMAT, "architecture": asdict(model.shape), "vocab_size": model.vocab_size}
    with atomic(path) as scratch:
        scratch.write_bytes(save(unshared(model.state_dict()), {"model": json.dumps(about)}))


def load_model(path: Path) -> Network:
    try:
        with safe_open(path, framework="pt") as file:
            header = json.loads((file.metadata() or {}).get("model", "{}"))
    except SafetensorError:
        raise DamagedError(path) from None
    check_format(path, header.get("format"))
    state = load_file(path)
    vocab_size = header.get("vocab_size") or len(state["embedding"])
    model = build_network(Architecture(**header["architecture"]), vocab_size)
    model.load_state_dict(state)
    return model.eval()
