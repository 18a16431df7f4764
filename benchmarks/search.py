"""The search for the recipe `shift`: 2×64 pairs, judged on validation text alone.

    snakemake results/default/windows/sotu/exact/context64/manifest.json --cores 2
    python benchmarks/search.py results/default/windows/sotu/exact/context64/manifest.json

It shows each candidate's time, its mean loss over both directions, and the spread of its gap over
seeds. It never shows the gap. Finished pairs are kept in results/search.jsonl, and not run again.
"""

import argparse
import json
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel

from reversal_invariance.corpus.settings import DIRECTIONS
from reversal_invariance.models.maps import permute_vocabulary
from reversal_invariance.models.scoring import held_out_loss
from reversal_invariance.models.settings import Architecture
from reversal_invariance.models.transformer import Transformer
from reversal_invariance.training.batches import Batches
from reversal_invariance.training.optimiser import MuonAdam
from reversal_invariance.training.recipes import Schedule
from reversal_invariance.windows.files import Windows, read_windows

_KEPT = Path("results/search.jsonl")
_FIRST_SEED, _VALIDATION_WINDOWS = 1000, 2048


class Candidate(NamedTuple):
    """The defaults are `modern` under the nested schedule."""

    steps: int = 400
    batch: int = 16
    # What each of these reads in place of its normalised input: see `Mixer`.
    attention: str = ""
    mlp: str = ""
    matrix_rate: float = 0.02
    qkv_gain: float = 1.7
    table_rate: float = 0.05
    head_rate: float = 0.023
    cool_down: float = 0.5
    iterations: int = 4
    momentum: float = 0.8
    averaged: float = 0.0  # the share of the last steps whose weights are averaged

    def __str__(self) -> str:
        changed = {k: v for k, v in self._asdict().items() if v != self._field_defaults[k]}
        return " ".join(f"{name}={value}" for name, value in changed.items()) or "modern"


class Mixer(nn.Module):
    """A layer norm, then one of these:

    `half`: half of the channels come from the token before.
    `spread`: a quarter come from the token before, and an eighth each from two and three back.
    `tapsN`: each channel is a trained sum over the last N tokens.
    """

    def __init__(self, kind: str, width: int) -> None:
        super().__init__()
        self.kind = kind
        if kind.startswith("taps"):
            taps = torch.zeros(int(kind[4:]), width)
            taps[0, : width // 2] = taps[1, width // 2 :] = 1
            self.taps = nn.Parameter(taps)

    def forward(self, x: Tensor) -> Tensor:
        x, eighth = F.layer_norm(x, x.shape[-1:]), x.shape[-1] // 8
        if self.kind.startswith("taps"):
            mixed = x * self.taps[0]
            for back in range(1, len(self.taps)):
                mixed = mixed.addcmul(F.pad(x, (0, 0, back, -back)), self.taps[back])
            return mixed
        shares = {"half": (4, 4), "spread": (4, 2, 1, 1)}[self.kind]
        parts = enumerate(x.split([share * eighth for share in shares], dim=-1))
        return torch.cat([F.pad(p, (0, 0, back, -back)) if back else p for back, p in parts], -1)


def _built(candidate: Candidate, windows: Windows) -> Transformer:
    shape = Architecture(2, 64, 2, "rotary", windows.splits["train"].shape[2], recipe="modern")
    model = Transformer(shape, windows.vocab_size)
    for block in model.blocks:
        for place in ("attention", "mlp"):
            if kind := getattr(candidate, place):
                setattr(block, f"{place}_norm", Mixer(kind, shape.width))
    return model


def _schedule(candidate: Candidate, model: Transformer) -> Schedule:
    def named(*words: str) -> list[Tensor]:
        weights = model.named_parameters()
        return [weight for name, weight in weights if set(words) & set(name.split("."))]

    groups = [
        {"params": named("qkv"), "lr": candidate.qkv_gain * candidate.matrix_rate, "muon": True},
        {"params": named("out", "up", "down"), "lr": candidate.matrix_rate, "muon": True},
        {"params": named("embedding"), "lr": candidate.table_rate},
        {"params": named("head", "taps"), "lr": candidate.head_rate},
    ]
    steps, share = candidate.steps, candidate.cool_down
    optimiser = MuonAdam(groups, candidate.momentum, candidate.iterations)
    return Schedule(optimiser, lambda step: min(1, (1 - step / steps) / share))


def _loss(
    candidate: Candidate, model: Transformer, windows: Windows, side: str, seed: int
) -> float:
    steps, schedule, mean = candidate.steps, _schedule(candidate, model), AveragedModel(model)
    batches = Batches(windows.tokens("train", side), steps, candidate.batch, seed, nested=True)
    for step in range(steps):
        schedule.seek(step)
        model.mean_nll(batches[step]).backward()
        schedule.optimizer.step()
        schedule.optimizer.zero_grad()
        if step >= min(steps - 1, steps * (1 - candidate.averaged)):
            mean.update_parameters(model)
    return held_out_loss(mean.module, windows, "validation", side, _VALIDATION_WINDOWS)


def _pair(manifest: Path, job: tuple[Candidate, int]) -> dict:
    (candidate, seed), windows = job, read_windows(manifest)
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    forward, backward = _built(candidate, windows), _built(candidate, windows)
    permutation = torch.tensor(windows.permutation)
    backward.load_state_dict(permute_vocabulary(forward, forward.state_dict(), permutation))
    began = time.process_time()
    runs = zip((forward, backward), DIRECTIONS, strict=True)
    losses = [_loss(candidate, model, windows, side, seed) for model, side in runs]
    about = {"windows": windows.digest, "candidate": str(candidate), "seed": seed}
    return about | {"losses": losses, "seconds": time.process_time() - began}


def _summary(pairs: list[dict]) -> str:
    seconds = statistics.median(pair["seconds"] for pair in pairs)
    loss = statistics.mean(loss for pair in pairs for loss in pair["losses"])
    line = f"{len(pairs):5} {seconds:7.1f} {loss:7.4f}"
    if len(pairs) < 4:
        return line + 16 * " "
    spread = statistics.stdev(100 * pair["losses"][1] / pair["losses"][0] for pair in pairs)
    return f"{line} {spread:6.3f} {seconds * spread**2:8.3f}"


def run(manifest: Path, candidates: list[Candidate], seeds: int, cores: int) -> None:
    _KEPT.parent.mkdir(exist_ok=True)
    _KEPT.touch()
    digest, wanted = read_windows(manifest).digest, range(_FIRST_SEED, _FIRST_SEED + seeds)
    rows = map(json.loads, _KEPT.read_text().splitlines())
    kept = {(row["candidate"], row["seed"]): row for row in rows if row["windows"] == digest}
    # Seed by seed, so that a drift in the machine's speed meets every candidate alike.
    jobs = [(c, seed) for seed in wanted for c in candidates if (str(c), seed) not in kept]
    with ProcessPoolExecutor(cores) as pool, _KEPT.open("a") as file:
        for row in pool.map(partial(_pair, manifest), jobs):
            kept[row["candidate"], row["seed"]] = row
            print(json.dumps(row), file=file, flush=True)
    print("seeds seconds    loss     SD  product")
    for candidate in candidates:
        print(_summary([kept[str(candidate), seed] for seed in wanted]), "", candidate, flush=True)


def _around(centre: Candidate, **values: list) -> list[Candidate]:
    changes = ({name: value} for name in values for value in values[name])
    return [centre, *(centre._replace(**change) for change in changes)]


_MIXED = Candidate(mlp="half")
_TUNED = _MIXED._replace(matrix_rate=0.03, table_rate=0.03, iterations=3, momentum=0.9)
# A higher rate and a higher momentum each help, and together they overshoot.
_LONGER = _TUNED._replace(matrix_rate=0.02, steps=520)
_CHOSEN = _LONGER._replace(attention="half", steps=560)
_BRIEF = _CHOSEN._replace(steps=90, matrix_rate=0.04, momentum=0.8, table_rate=0.05)
# Each round's seeds and candidates. A round starts from the best of the one before.
ROUNDS = {
    "mixing": (
        1,
        [
            Candidate(),
            Candidate(attention="half"),
            *(Candidate(mlp=kind) for kind in ("half", "spread", "taps3")),
            *(Candidate(attention=k, mlp=k) for k in ("half", "spread", "taps2", "taps3", "taps4")),
        ],
    ),
    "optimiser": (
        1,
        [
            *_around(
                _MIXED,
                matrix_rate=[0.013, 0.03],
                qkv_gain=[1.0, 3.0],
                table_rate=[0.025, 0.1],
                head_rate=[0.012, 0.045],
                cool_down=[0.8],
                iterations=[3],
                momentum=[0.6, 0.9],
                averaged=[0.2],
            ),
            _MIXED._replace(cool_down=0.1, averaged=0.25),
            _MIXED._replace(batch=8, steps=800, matrix_rate=0.014),
            _MIXED._replace(batch=32, steps=200, matrix_rate=0.03),
        ],
    ),
    "together": (
        2,
        [
            *_around(_TUNED, attention=["half"], matrix_rate=[0.045], momentum=[0.95]),
            _TUNED._replace(iterations=2),
            _TUNED._replace(batch=32, steps=200, matrix_rate=0.045),
        ],
    ),
    "spread": (
        10,
        [
            *_around(_LONGER, attention=["half"]),
            _LONGER._replace(attention="half", matrix_rate=0.014, table_rate=0.02, head_rate=0.015),
        ],
    ),
    # How many steps reach the loss of 800 at the rate that release 0.1.0 gives them.
    "budget": (2, [Candidate(steps=800, matrix_rate=0.0212), _CHOSEN]),
    # Whether very short runs want rates of their own.
    "brief": (
        1,
        [
            _CHOSEN._replace(steps=90),
            *_around(
                _BRIEF,
                matrix_rate=[0.028, 0.06],
                momentum=[0.65, 0.9],
                table_rate=[0.025, 0.1],
                head_rate=[0.012, 0.04],
                qkv_gain=[0.7],
                iterations=[2, 4],
                cool_down=[0.3, 0.8],
            ),
        ],
    ),
}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--rounds", nargs="+", choices=ROUNDS, default=list(ROUNDS))
    parser.add_argument("--cores", type=int, default=2)
    options = parser.parse_args()
    for name in options.rounds:
        print(f"\n{name}")
        run(options.manifest, ROUNDS[name][1], ROUNDS[name][0], options.cores)
