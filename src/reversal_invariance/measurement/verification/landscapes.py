"""Corollary 4.6: gradients, optimiser paths and loss slices, under both readings."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from reversal_invariance.measurement.verification.invariance import wrong_permutation
from reversal_invariance.measurement.verification.random_weights import (
    Probe,
    probe_shape,
    random_model,
)
from reversal_invariance.models import maps
from reversal_invariance.models.network import Reading, State
from reversal_invariance.models.register import SCHEMES
from reversal_invariance.models.transformer import Transformer
from reversal_invariance.store.files import Record
from reversal_invariance.training.batches import Batches
from reversal_invariance.training.recipes import RECIPES
from reversal_invariance.training.settings import Training

_STEPS = 100
_BATCH_SIZE = 8
_SLICE_WINDOWS = 32
_SLICE = np.linspace(-1, 1, 21).round(1).tolist()


@dataclass(frozen=True)
class _Problem:
    """A text, a way to read it, and the map that takes forward weights there."""

    tokens: Tensor
    reading: Reading
    permutation: Tensor | None = None

    def image(self, model: Transformer, state: State) -> State:
        if self.permutation is None:
            return state
        return maps.mirror(model, state, self.permutation)

    def start(self, model: Transformer) -> Transformer:
        return model.with_state(self.image(model, model.state_dict()))

    def loss(self, model: Transformer, rows: Tensor) -> Tensor:
        return model.nll(self.tokens[rows], self.reading).mean()


def _problems(probe: Probe) -> dict[str, _Problem]:
    forward, backward = map(torch.tensor, probe.spans)
    problems = {"forward": _Problem(forward, Reading.CAUSAL)}
    for name, reading in {"mirrored": Reading.MIRRORED, "causal": Reading.CAUSAL}.items():
        problems[name] = _Problem(backward, reading, torch.tensor(probe.permutation))
        wrong = torch.tensor(wrong_permutation(probe.permutation))
        problems[f"{name}-control"] = _Problem(backward, reading, wrong)
    return problems


def _distance(first: State, second: State) -> float:
    return float(torch.stack([(first[k] - second[k]).abs().max() for k in first]).max())


def _gradient(problem: _Problem, model: Transformer, rows: Tensor) -> State:
    mapped = problem.start(model)
    problem.loss(mapped, rows).backward()
    fixed = {name: torch.zeros_like(value) for name, value in mapped.state_dict().items()}
    return fixed | {name: w.grad for name, w in mapped.named_parameters() if w.grad is not None}


def _path(problem: _Problem, start: Transformer) -> Iterator[tuple[float, Transformer]]:
    """The loss at each step of the study's own optimiser, and the model after it."""
    model = problem.start(start)
    schedule = RECIPES[model.shape.recipe].schedule(model, Training(_STEPS, schedule="fitted"))
    optimiser = schedule.optimizer
    batches = Batches(np.arange(len(problem.tokens)), _STEPS, _BATCH_SIZE, seed=0)
    for step in range(_STEPS):
        schedule.seek(step)
        optimiser.zero_grad()
        loss = problem.loss(model, batches[step])
        loss.backward()
        optimiser.step()
        yield loss.item(), model


@torch.no_grad()
def _slice(problem: _Problem, model: Transformer, direction: State, rows: Tensor) -> list[float]:
    """The loss along Ψ(θ) + tΨ(d)."""
    centre, along = problem.image(model, model.state_dict()), problem.image(model, direction)
    moved, losses = model.with_state(centre), []
    for offset in _SLICE:
        moved.load_state_dict({name: centre[name] + offset * along[name] for name in centre})
        losses.append(problem.loss(moved, rows).item())
    return losses


def _random_direction(model: Transformer) -> State:
    """Each trained tensor moves in proportion to its own size."""
    torch.manual_seed(1)
    return {name: torch.zeros_like(value) for name, value in model.state_dict().items()} | {
        name: 0.5 * w.detach().std() * torch.randn_like(w) for name, w in model.named_parameters()
    }


def _compare(problems: dict[str, _Problem], start: Transformer) -> Iterator[tuple[str, Record]]:
    """Rows for one model, each with the name of its table."""
    count = len(problems["forward"].tokens)
    rows = torch.linspace(0, count - 1, min(count, _SLICE_WINDOWS)).long()
    residuals: dict[tuple[str, str], float] = defaultdict(float)

    gradient = _gradient(problems["forward"], start, rows)
    for name, problem in problems.items():
        found = _gradient(problem, start, rows)
        residuals["gradient", name] = _distance(problem.image(start, gradient), found)

    paths = zip(*(_path(problem, start) for problem in problems.values()), strict=True)
    for step, points in enumerate(paths, start=1):
        trained = points[0][1]
        for (name, problem), (loss, model) in zip(problems.items(), points, strict=True):
            distance = _distance(problem.image(start, trained.state_dict()), model.state_dict())
            residuals["path", name] = float(np.maximum(residuals["path", name], distance))
            yield "paths", {"reading": name, "step": step, "loss": loss, "distance": distance}

    direction = _random_direction(trained)
    slices = {name: _slice(problem, trained, direction, rows) for name, problem in problems.items()}
    for name, losses in slices.items():
        residuals["slice", name] = float(np.abs(np.subtract(losses, slices["forward"])).max())
        for offset, loss in zip(_SLICE, losses, strict=True):
            yield "slices", {"reading": name, "offset": offset, "loss": loss}

    for (quantity, name), residual in residuals.items():
        if name != "forward":
            yield "landscapes", {"quantity": quantity, "reading": name, "residual": residual}


def compare_landscapes(
    probe: Probe, schemes: tuple[str, ...] = tuple(SCHEMES), recipe: str = "modern"
) -> Record:
    """The rows of landscapes.csv, paths.csv and slices.csv."""
    tables = defaultdict(list)
    problems = _problems(probe)
    for positions in schemes:
        shape = probe_shape(positions, recipe=recipe)
        start = random_model(shape, len(probe.permutation), seed=0)
        for table, row in _compare(problems, start):
            tables[table].append(row | {"positions": positions})
    return tables
