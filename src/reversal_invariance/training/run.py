"""Trains one model."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch

from reversal_invariance.errors import StudyError
from reversal_invariance.models.cost import flops_per_token
from reversal_invariance.models.devices import can_compile
from reversal_invariance.models.network import Network
from reversal_invariance.models.scoring import held_out_loss
from reversal_invariance.models.validation import check_causal
from reversal_invariance.store.files import Record
from reversal_invariance.training.batches import Batches
from reversal_invariance.training.checkpoint import Checkpointer, Checkpoints
from reversal_invariance.training.curve import Curve
from reversal_invariance.training.engine import fit, is_first_rank, local_rank
from reversal_invariance.training.framework import TensorBoardLogger, pl
from reversal_invariance.training.module import LanguageModel
from reversal_invariance.training.objectives.building import build_objective
from reversal_invariance.training.objectives.objective import Objective
from reversal_invariance.training.progress import Progress
from reversal_invariance.training.recipes import RECIPES
from reversal_invariance.training.settings import CurveSettings, Training
from reversal_invariance.training.shared_checkpoint import Ladder, SharedCheckpoint
from reversal_invariance.windows.files import Windows

# A run can blow up without overflowing. It then ends well above the loss of a uniform guess.
_DIVERGED_RATIO = 1.1
# On a GPU, a pair of runs this long earns back the time to compile.
_FLOPS_WORTH_COMPILING = 2e15


class Conditions(NamedTuple):
    """What the runs of a pair have in common. The seed orders the batches."""

    windows: Windows
    training: Training
    curve: CurveSettings
    seed: int
    checkpoints: Checkpoints | None = None
    device: str = "cpu"
    ladder: Ladder | None = None
    board: Path | None = None  # the folder of their curves for TensorBoard


class Trained(NamedTuple):
    model: Network
    objective: Objective | None
    history: Record  # all that only training can tell


def _train(
    model: Network, direction: str, conditions: Conditions, curve: Curve
) -> Objective | None:
    windows, training, _, seed, checkpoints, device, ladder, board = conditions
    torch.manual_seed(seed)  # for a user's objective that starts from random weights
    objective = build_objective(training.objective, model, windows, direction)
    plan = partial(RECIPES[model.shape.training_recipe].schedule, training=training)
    tokens = training.steps * training.batch_size * model.shape.context
    long = tokens * flops_per_token(model.shape, model.vocab_size) > _FLOPS_WORTH_COMPILING
    compiled = long and device == "cuda" and can_compile(device)
    module = LanguageModel(model, plan, compiled, objective, seed)
    callbacks: list[pl.Callback] = [curve]
    # The shared checkpoint is kept first, so that no other can lead a run past it unkept.
    if ladder:
        shared = SharedCheckpoint(ladder, direction, training.shared_steps, module, curve)
        callbacks.append(shared)
    if checkpoints:
        callbacks.append(checkpointer := Checkpointer(checkpoints, direction, module, curve))
        checkpointer.restore()
    if ladder and not module.steps_done:
        shared.restore()
    rows, nested = windows.tokens("train", direction), training.schedule == "nested"
    batches = Batches(rows, training.steps, training.batch_size, seed, nested)
    logger = TensorBoardLogger(board, "", direction, default_hp_metric=False) if board else None
    fit(module, batches, device, training.devices, callbacks, logger)
    return objective


def _check_trained(model: Network) -> None:
    """Training makes the most of a leak that was too small to find in random weights."""
    try:
        check_causal(model)
    except StudyError as error:
        raise StudyError(f"The trained model of {model.shape.family}: {error}") from None


def train_run(
    model: Network, direction: str, conditions: Conditions, progress: Progress
) -> Trained:
    """Train `model` in place. Only its learning curve is measured here."""
    windows, training, device = conditions.windows, conditions.training, conditions.device
    if device == "cuda":
        torch.cuda.set_device(local_rank())
    limit = conditions.curve.validation_windows
    validate = partial(held_out_loss, model.to(device), windows, "validation", direction, limit)
    report = partial(progress.advance, direction) if is_first_rank() else lambda *_: None
    curve = Curve(training.steps, conditions.curve.points, validate, report)
    objective = _train(model, direction, conditions, curve)
    if model.shape.is_external:
        _check_trained(model)
    final, untrained = curve.points[-1]["bits_per_byte"], curve.untrained
    sound = final is not None and untrained is not None and final < _DIVERGED_RATIO * untrained
    history = {
        "direction": direction,
        "status": "finished" if sound else "diverged",
        "parameters": sum(weight.numel() for weight in model.parameters()),
        "tokens_seen": curve.points[-1]["tokens_seen"],
        "epochs": training.epochs_over(len(windows.splits["train"])),
        "device": device,
        "curve": curve.points,
        "curve_windows": min(limit, len(windows.splits["validation"])),
    }
    return Trained(model.cpu(), objective and objective.cpu(), history)
