"""The steps of gpu.py, which runs each as: gpu_steps.py STEP MANIFEST gpu|cpu."""

import json
import signal
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import numpy as np
import torch
from contenders import PLAIN, WARM_UP_STEPS, Arena, Peer, matmul_rate
from gpu import RESULT
from stack import Stack

from reversal_invariance.errors import StudyError
from reversal_invariance.measurement.assessment import assess
from reversal_invariance.models.cost import flops_per_token
from reversal_invariance.models.devices import can_compile, find_device, uses_bfloat16
from reversal_invariance.models.settings import Architecture
from reversal_invariance.models.transformer import Transformer
from reversal_invariance.store.environment import describe_environment
from reversal_invariance.training.checkpoint import Checkpoints, SavedState
from reversal_invariance.training.pair import train_pair
from reversal_invariance.training.progress import Progress
from reversal_invariance.training.run import Conditions
from reversal_invariance.training.settings import CurveSettings, Training
from reversal_invariance.windows.files import Windows, read_windows

_BATCH, _TEST_WINDOWS = 16, 1024
# GPU runs do not repeat to the last digit, and training magnifies that.
_RESUMED_WITHIN = {"cuda": 5e-3, "cpu": 0.0}


class Sizes(NamedTuple):
    pair_steps: int
    timed_steps: int
    runs: int
    large: Architecture
    large_vocabulary: int
    large_batch: int


_SIZES = {
    "cuda": Sizes(
        800, 40, 32, Architecture(12, 768, 12, "rotary", 512, recipe="modern"), 50_258, 32
    ),
    "cpu": Sizes(30, 3, 2, Architecture(2, 32, 2, "rotary", 16, recipe="modern"), 300, 4),
}


def _say(name: str, status: str = "measured", **values: Any) -> None:
    print(f"\n{RESULT}{json.dumps({'name': name, 'status': status, **values})}", flush=True)


def _small(windows: Windows) -> Architecture:
    return Architecture(2, 64, 2, "rotary", windows.splits["train"].shape[2], recipe="shift")


def machine(windows: Windows, device: str) -> None:
    _say("machine", device=device, bfloat16=uses_bfloat16(device), **describe_environment())


def pair(windows: Windows, device: str) -> None:
    """A pair on real text, and the same pair again with a stop halfway through its first run."""
    steps = _SIZES[device].pair_steps
    training = Training(steps, _BATCH, schedule="fitted")
    conditions = Conditions(windows, training, CurveSettings(), 0, device=device)

    def losses(conditions: Conditions) -> list[float]:
        return [
            assess(model.to(device), windows, history["direction"], _TEST_WINDOWS)["bits_per_byte"]
            for model, _, history in train_pair(_small(windows), conditions, "pair")
        ]

    def stop_halfway(_: Progress, direction: str, step: int, loss: float | None) -> None:
        if step == steps // 2:
            signal.raise_signal(signal.SIGTERM)

    began = time.perf_counter()
    whole = losses(conditions)
    _say("pair", device=device, steps=steps, seconds=time.perf_counter() - began, losses=whole)
    with tempfile.TemporaryDirectory() as folder:
        conditions = conditions._replace(checkpoints=Checkpoints(Path(folder), "key"))
        with mock.patch.object(Progress, "advance", stop_halfway), suppress(StudyError):
            losses(conditions)
        stopped_at = SavedState.read(Path(folder, "forward.safetensors")).record["step"]
        with mock.patch.object(Progress, "advance") as advance:
            resumed = losses(conditions)
    off_by = float(np.abs(np.divide(resumed, whole) - 1).max())
    went_on = stopped_at == steps // 2 and advance.call_count == 2 * steps - stopped_at
    status = "passed" if went_on and off_by <= _RESUMED_WITHIN[device] else "failed"
    _say("resumed pair", status, device=device, stopped_at=stopped_at, off_by=off_by)


def many_runs(windows: Windows, device: str) -> None:
    """Tokens per second of a small run alone, of a plain loop, and of many runs as one model."""
    sizes, shape, vocabulary = _SIZES[device], _small(windows), windows.vocab_size
    steps, tokens = WARM_UP_STEPS + 5 * sizes.timed_steps, _BATCH * shape.context
    arena = Arena(windows, _BATCH, device)
    alone = tokens / arena.train_ours(Transformer(shape, vocabulary), steps, long=False)
    _say("one small run", device=device, tokens_per_second=alone)
    plain = tokens / arena.train_peer(Peer(PLAIN, shape, vocabulary, "eager"), steps, rate=1e-4)
    _say("one small run, plain loop", device=device, tokens_per_second=plain)
    stack = Stack([Transformer(shape, vocabulary) for _ in range(sizes.runs)])
    seconds = arena._replace(batch_size=sizes.runs * _BATCH).train_ours(stack, steps, long=False)
    rate = sizes.runs * tokens / seconds
    _say("stack", device=device, runs=sizes.runs, tokens_per_second=rate, to_one_run=rate / alone)


def large_model(_: Windows, device: str) -> None:
    """Shares of the matmul rate. The tokens are random, which costs the same as text."""
    sizes = _SIZES[device]
    shape, vocabulary, batch = sizes.large, sizes.large_vocabulary, sizes.large_batch
    steps, peak = WARM_UP_STEPS + sizes.timed_steps, matmul_rate(device)
    _say("matmul rate", device=device, flops_per_second=peak)
    rows = np.random.default_rng(0).integers(0, vocabulary - 1, (steps * batch, 2, shape.context))
    windows = Windows({"train": rows}, np.arange(vocabulary), np.ones((2, vocabulary), np.int64))
    arena, tokens = Arena(windows, batch, device), batch * shape.context

    def show(name: str, seconds: float, **values: Any) -> None:
        share = tokens * flops_per_token(shape, vocabulary) / seconds / peak
        values |= {"shape": f"{shape.layers}x{shape.width}", "tokens_per_second": tokens / seconds}
        _say(name, device=device, share_of_matmul_rate=share, **values)

    plain = arena.train_peer(Peer(PLAIN, shape, vocabulary, "eager"), steps, rate=1e-4)
    show("large model, plain loop", plain)
    torch.cuda.empty_cache()
    seconds = arena.train_ours(Transformer(shape, vocabulary), steps)
    show("large model", seconds, compiled=device == "cuda" and can_compile(device))


if __name__ == "__main__":
    step, manifest, wanted = sys.argv[1:]
    torch.set_num_threads(1)
    torch.manual_seed(0)
    measures = {
        "machine": machine,
        "pair": pair,
        "many-runs": many_runs,
        "large-model": large_model,
    }
    try:
        measures[step](read_windows(Path(manifest)), find_device(wanted))
    except StudyError as error:
        sys.exit(f"Error: {error}")
