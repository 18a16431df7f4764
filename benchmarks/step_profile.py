"""Where a training step's time goes on one CPU core, as shares of the whole step."""

import argparse
import time
from collections import Counter
from pathlib import Path

import torch
from contenders import Arena

from reversal_invariance.models.settings import Architecture
from reversal_invariance.models.transformer import Transformer
from reversal_invariance.windows.files import read_windows

_STEPS = 60
# The model multiplies by `mm`, and only Muon multiplies stacks.
_PARTS = {
    "bmm": "Muon's Newton-Schulz products",
    "mm": "the model's matrix products",
    "attention": "attention",
    "aten::": "other tensor operations",
}
_REST = "Python, autograd and Lightning"


def profile(arena: Arena, shape: Architecture) -> None:
    model = Transformer(shape, arena.windows.vocab_size)
    # The profiler's records make the heap grow, and the first round pays for those page faults.
    for _ in range(2):
        with torch.profiler.profile() as recorded:
            started = time.perf_counter()
            arena.train_ours(model, _STEPS)
            step = (time.perf_counter() - started) / _STEPS
    shares: Counter[str] = Counter()
    for event in recorded.key_averages():
        if event.key.startswith("aten::"):
            part = next(name for word, name in _PARTS.items() if word in event.key)
            shares[part] += event.self_cpu_time_total / 1e6 / _STEPS / step
    shares[_REST] = 1 - shares.total()
    print(f"{shape.layers}×{shape.width}: {1000 * step:.0f} ms")
    for part, share in shares.most_common():
        print(f"  {share:>4.0%}  {part}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("windows", type=Path, help="a manifest.json under a study's windows/")
    torch.set_num_threads(1)
    windows = read_windows(parser.parse_args().windows)
    for size in ((2, 64, 2), (4, 128, 4)):
        context = windows.splits["train"].shape[2]
        profile(Arena(windows, 16, "cpu"), Architecture(*size, "rotary", context, recipe="shift"))
