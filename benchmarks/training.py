"""Training speed beside the GPT-2 of transformers and litgpt's model, on a CPU or a GPU.

Losses do not depend on the machine's load, so they are found first, in parallel. Then all
contenders are timed in turns, alone. A time to reach a loss is steps × seconds per step.
"""

import argparse
import gc
import math
import multiprocessing
import statistics
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
from contenders import PEERS, WARM_UP_STEPS, Arena, Peer, matmul_rate

from reversal_invariance.models.cost import flops_per_token
from reversal_invariance.models.devices import find_device
from reversal_invariance.models.register import SCHEMES
from reversal_invariance.models.settings import Architecture
from reversal_invariance.models.transformer import Transformer
from reversal_invariance.windows.files import read_windows

Options = argparse.Namespace

_DEFAULTS = {
    "cpu": {"shapes": ["2x64x2", "4x128x4"], "batch_size": 16, "workers": 2},
    "cuda": {"shapes": ["6x384x6", "12x768x12"], "batch_size": 32, "workers": 4},
}
_MODES = {"cpu": ["eager", "default"], "cuda": ["eager", "default", "reduce-overhead"]}
_TIMED_STEPS = 10
# The one contender of a process that takes turns.
_kept: list[Peer | Transformer] = []


def _arena(options: Options, seed: int = 0) -> Arena:
    torch.set_num_threads(options.threads)
    torch.manual_seed(seed)
    return Arena(read_windows(options.windows), options.batch_size, options.device, seed)


def peer_loss(options: Options, shape: Architecture, name: str, rate: float, seed: int) -> float:
    arena = _arena(options, seed)
    mode = "default" if arena.device == "cuda" else "eager"
    peer = Peer(name, shape, arena.windows.vocab_size, mode)
    arena.train_peer(peer, options.steps, rate, clip=True)
    loss = arena.loss(peer)
    print(f"  seed {seed}: {name} at rate {rate:.2g} ends at {loss:.4f} bits per byte", flush=True)
    return loss


def tune_peer(options: Options, shape: Architecture, name: str) -> tuple[float, float]:
    """The best final loss and its rate, by doubling or halving until both neighbours are worse."""
    losses: dict[float, float] = {}
    best = 0.004 * (64 / shape.width) ** 0.5
    while untried := [rate for rate in (best, best / 2, 2 * best) if rate not in losses]:
        losses[untried[0]] = peer_loss(options, shape, name, untried[0], seed=0)
        best = min(losses, key=losses.__getitem__)
    return losses[best], best


def share_to_reach(options: Options, shape: Architecture, target: float, seed: int) -> float:
    """The shortest whole schedule that reaches `target`, over the peers' steps, to within 1/128."""
    low, high, share, reached = 0.0, 1.0, 0.25, math.inf
    while high - low > 1 / 128:
        arena, steps = _arena(options, seed), max(WARM_UP_STEPS + 1, round(share * options.steps))
        model = Transformer(shape, arena.windows.vocab_size)
        arena.train_ours(model, steps)
        loss = arena.loss(model)
        print(f"  seed {seed}: ours after {steps} steps ends at {loss:.4f}", flush=True)
        if loss <= target:
            high, reached = share, steps / options.steps
        else:
            low = share
        share = min(2 * share, (low + high) / 2)
    return reached


def _contenders(device: str) -> list[tuple[str, str]]:
    peers = [(name, mode) for mode in _MODES[device] for name in PEERS]
    return [*peers, *(("ours", variant) for variant in (*SCHEMES, "AdamW"))]


def _model(shape: Architecture, vocab_size: int, name: str, variant: str) -> Peer | Transformer:
    if name in PEERS:
        return Peer(name, shape, vocab_size, variant)
    return Transformer(
        replace(shape, positions=variant) if variant in SCHEMES else shape, vocab_size
    )


def take_turn(options: Options, shape: Architecture, name: str, variant: str) -> float:
    """Seconds per step, in a process that keeps this contender compiled between its turns."""
    arena, steps = _arena(options), WARM_UP_STEPS + _TIMED_STEPS
    if not _kept:
        _kept.append(_model(shape, arena.windows.vocab_size, name, variant))
    (model,) = _kept
    if isinstance(model, Peer):
        seconds = arena.train_peer(model, steps, rate=1e-4)
    else:
        seconds = arena.train_ours(model, steps, use_adamw=variant == "AdamW")
    gc.collect()
    torch.cuda.empty_cache()
    return seconds


def _processes(count: int) -> ProcessPoolExecutor:
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["contenders"])
    return ProcessPoolExecutor(count, context)


def time_in_turns(options: Options, shape: Architecture) -> tuple[list[dict], list[float]]:
    """Each round's seconds per step for every contender, and its matmul rate."""
    with ExitStack() as stack:
        own = {key: stack.enter_context(_processes(1)) for key in _contenders(options.device)}

        def turn(key: tuple[str, str]) -> float:
            return own[key].submit(take_turn, options, shape, *key).result()

        with ThreadPoolExecutor(options.workers) as compiling:
            list(compiling.map(turn, own))
        rounds, peaks = [], []
        for _ in range(options.rounds):
            rounds.append({key: turn(key) for key in own})
            peaks.append(matmul_rate(options.device))
    return rounds, peaks


def report(options: Options, shape: Architecture, race: tuple[str, float] | None) -> None:
    """Each ratio is taken within a round, so that a drift in the machine's speed cancels."""
    rounds, peaks = time_in_turns(options, shape)
    median = {key: statistics.median(seconds[key] for seconds in rounds) for key in rounds[0]}
    tokens = options.batch_size * shape.context
    for key, seconds in median.items():
        print(f"  {', '.join(key):<32}{tokens / seconds:>10.0f} tokens per second")

    def show(name: str, values: list[float]) -> None:
        print(f"  {statistics.median(values):.2f} ({min(values):.2f} to {max(values):.2f}) {name}")

    def fastest(*names: str) -> tuple[str, str]:
        return min((key for key in median if key[0] in names), key=median.__getitem__)

    own, with_adamw = ("ours", shape.positions), ("ours", "AdamW")
    schemes = sorted((("ours", scheme) for scheme in SCHEMES), key=median.__getitem__)
    flops = tokens * flops_per_token(shape, read_windows(options.windows).vocab_size)
    if race:
        peer, share = race
        show(f"time to the loss of {peer}", [share * r[own] / r[fastest(peer)] for r in rounds])
    show("tokens per second with AdamW", [r[fastest(*PEERS)] / r[with_adamw] for r in rounds])
    for key in (own, with_adamw):
        shares = [flops / r[key] / peak for r, peak in zip(rounds, peaks, strict=True)]
        show(f"share of {statistics.median(peaks) / 1e9:.0f} GFLOP/s, {key[1]}", shares)
    show("slowest scheme to the fastest", [r[schemes[-1]] / r[schemes[0]] for r in rounds])


def race_to_loss(options: Options, shape: Architecture) -> tuple[str, float]:
    """The better peer on the first seed, and the mean share of its steps that we need."""
    print(f"\nLosses at {shape.layers}×{shape.width}", flush=True)
    seeds = range(options.seeds)
    with _processes(len(PEERS)) as pool:
        tuned = dict(zip(PEERS, pool.map(partial(tune_peer, options, shape), PEERS), strict=True))
        peer = min(tuned, key=tuned.__getitem__)
        first, rate = tuned[peer]
        losses = [first, *pool.map(partial(peer_loss, options, shape, peer, rate), seeds[1:])]
        shares = list(pool.map(partial(share_to_reach, options, shape), losses, seeds))
    needed = ", ".join(f"{share * options.steps:.0f}" for share in shares)
    print(f"  {peer} is the better peer: we need {needed} of its {options.steps} steps")
    return peer, statistics.mean(shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("windows", type=Path, help="a manifest.json under a study's windows/")
    parser.add_argument("--shapes", nargs="+", help="each as LAYERSxWIDTHxHEADS")
    parser.add_argument("--device", default="auto", choices=["auto", "cpu", "gpu"])
    parser.add_argument(
        "--steps", type=int, default=500, help="the peers' budget, or 0 for speed alone"
    )
    parser.add_argument("--seeds", type=int, default=3, help="in the race to a loss")
    parser.add_argument("--recipe", default="shift", choices=["shift", "modern"])
    parser.add_argument("--batch-size", type=int)
    parser.add_argument("--rounds", type=int, default=11, help="turns that each contender is timed")
    parser.add_argument("--workers", type=int, help="contenders that compile at once")
    parser.add_argument("--threads", type=int, default=1)
    device = find_device(parser.parse_args().device)
    parser.set_defaults(**_DEFAULTS[device])
    options = parser.parse_args()
    options.device = device
    context = _arena(options).windows.splits["train"].shape[2]
    shapes = [
        Architecture(*map(int, text.split("x")), "rotary", context, recipe=options.recipe)
        for text in options.shapes
    ]
    races = [race_to_loss(options, shape) if options.steps else None for shape in shapes]
    for shape, race in zip(shapes, races, strict=True):
        print(f"\nTiming {shape.layers}×{shape.width} on {device}", flush=True)
        report(options, shape, race)


if __name__ == "__main__":
    main()
