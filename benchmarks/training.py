"""Training speed beside the GPT-2 of transformers and litgpt's model, on a CPU or a GPU.

Losses do not depend on the machine's load, so they are found first, in parallel. Then all
contenders are timed in turns, alone. A time to reach a loss is steps × seconds per step.
"""

import argparse
import multiprocessing
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
from contenders import PEERS, Arena, Peer

from reversal_invariance.model.positions import SCHEMES
from reversal_invariance.model.settings import Architecture
from reversal_invariance.model.transformer import Transformer
from reversal_invariance.tokenization.windows import read_windows
from reversal_invariance.training.run import find_device

_SHAPES = {"cpu": ["2x64x2", "4x128x4"], "cuda": ["6x384x6", "12x768x12"]}
_ROUNDS, _TIMED_STEPS = 5, 15


def _arena(options: argparse.Namespace) -> Arena:
    torch.set_num_threads(options.threads)
    torch.manual_seed(0)
    return Arena(read_windows(options.windows), options.batch_size, find_device(options.device))


def tune_peer(options: argparse.Namespace, shape: Architecture, name: str) -> tuple[float, float]:
    """The best final loss and its rate, by doubling or halving until both neighbours are worse."""
    losses: dict[float, float] = {}
    best = 0.004 * 64 / shape.width
    while untried := [rate for rate in (best, 2 * best, best / 2) if rate not in losses]:
        arena = _arena(options)
        peer = Peer(name, shape, arena.windows.vocab_size)
        arena.train_peer(peer, options.steps, untried[0], clip=True)
        losses[untried[0]] = arena.loss(peer)
        best = min(losses, key=losses.__getitem__)
    return losses[best], best


def steps_to_reach(options: argparse.Namespace, shape: Architecture, target: float) -> int | None:
    """The shortest whole schedule that reaches `target`, to within 1/32 of the peers' steps."""
    low, high = 0.0, 1.0
    for _ in range(5):
        arena, middle = _arena(options), (low + high) / 2
        model = Transformer(shape, arena.windows.vocab_size)
        arena.train_ours(model, max(4, round(middle * options.steps)))
        low, high = (low, middle) if arena.loss(model) <= target else (middle, high)
    return round(high * options.steps) if high < 1 else None


def matmul_rate(device: str) -> float:
    """The best floating-point operations per second on a large square product."""
    size, dtype = (8192, torch.bfloat16) if device == "cuda" else (1024, torch.float32)
    matrix, seconds = torch.randn(size, size, dtype=dtype, device=device), []
    for _ in range(20):
        started = time.perf_counter()
        (matrix @ matrix)[0, 0].item()
        seconds.append(time.perf_counter() - started)
    return 2 * size**3 / min(seconds)


def flops_per_token(shape: Architecture, vocab_size: int) -> int:
    """Forward and backward, with attention over the whole window, and without the optimiser."""
    layer = 12 * shape.width**2 + 2 * shape.context * shape.width
    return 6 * (shape.layers * layer + vocab_size * shape.width)


def seconds_per_step(arena: Arena, shape: Architecture) -> dict[str, float]:
    vocab_size = arena.windows.vocab_size
    turns: dict[str, Callable[[int], float]] = {
        scheme: partial(arena.train_ours, Transformer(replace(shape, positions=scheme), vocab_size))
        for scheme in SCHEMES
    }
    turns["AdamW"] = partial(arena.train_ours, Transformer(shape, vocab_size), use_adamw=True)
    for name in PEERS:
        eager, compiled = Peer(name, shape, vocab_size), Peer(name, shape, vocab_size)
        compiled.nll = torch.compile(compiled.nll, dynamic=False)
        turns[name] = partial(arena.train_peer, eager, rate=1e-3)
        turns[f"{name}, compiled"] = partial(arena.train_peer, compiled, rate=1e-3)
    rounds = [{name: turn(_TIMED_STEPS) for name, turn in turns.items()} for _ in range(_ROUNDS)]
    return {name: statistics.median(times[name] for times in rounds) for name in turns}


def report(arena: Arena, shape: Architecture, tuned: dict, steps: int, ours: int | None) -> None:
    seconds = seconds_per_step(arena, shape)
    tokens = arena.batch_size * shape.context
    print(f"\n{shape.layers}×{shape.width} on {arena.device}")
    for name, value in seconds.items():
        print(f"  {name:<24}{tokens / value:>10.0f} tokens per second")
    for name, (loss, rate) in tuned.items():
        print(f"  {name} ends at {loss:.4f} bits per byte after {steps} steps, at rate {rate:g}")
    print(f"  we reach the lower of those in {ours or 'no fewer'} steps")
    peers = {name: min(seconds[name], seconds[f"{name}, compiled"]) for name in PEERS}
    own, best = seconds[shape.positions], min(tuned, key=tuned.__getitem__)
    schemes = [seconds[scheme] for scheme in SCHEMES]
    flops = tokens * flops_per_token(shape, arena.windows.vocab_size)
    peak = matmul_rate(arena.device)
    ratios = {
        "time to the best peer's loss": (ours or float("inf")) * own / (steps * peers[best]),
        "tokens per second with AdamW, against the faster peer": min(peers.values())
        / seconds["AdamW"],
        f"share of the matmul rate of {peak / 1e9:.0f} GFLOP/s": flops / own / peak,
        "slowest position scheme against the fastest": max(schemes) / min(schemes),
    }
    for name, ratio in ratios.items():
        print(f"  {ratio:.2f}  {name}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("windows", type=Path, help="a manifest.json under a study's windows/")
    parser.add_argument("--shapes", nargs="+", help="each as LAYERSxWIDTHxHEADS")
    parser.add_argument("--device", default="auto", choices=["auto", "cpu", "gpu"])
    parser.add_argument("--steps", type=int, default=500, help="the peers' budget")
    parser.add_argument("--batch-size", type=int, default=16)
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    arena = _arena(options)
    context = arena.windows.splits["train"].shape[2]
    shapes = [
        Architecture(*map(int, text.split("x")), "rotary", context)
        for text in options.shapes or _SHAPES[arena.device]
    ]
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        jobs = {
            s: {name: pool.submit(tune_peer, options, s, name) for name in PEERS} for s in shapes
        }
        tuned = {s: {name: job.result() for name, job in jobs[s].items()} for s in shapes}
        targets = [min(tuned[shape].values())[0] for shape in shapes]
        needed = list(pool.map(partial(steps_to_reach, options), shapes, targets))
    for shape, steps in zip(shapes, needed, strict=True):
        report(arena, shape, tuned[shape], options.steps, steps)


if __name__ == "__main__":
    main()
