"""Trains and scores one model."""

from functools import partial
from typing import NamedTuple

import lightning.pytorch as pl
import torch

from reversal_invariance.errors import StudyError
from reversal_invariance.model.cost import flops_per_token
from reversal_invariance.model.scoring import held_out_loss
from reversal_invariance.model.transformer import Transformer
from reversal_invariance.objectives.objective import Objective
from reversal_invariance.objectives.register import build_objective
from reversal_invariance.storage import Record
from reversal_invariance.tokenization.windows import Windows
from reversal_invariance.training.assessment import assess, held_out_term
from reversal_invariance.training.batches import Batches
from reversal_invariance.training.checkpoint import Checkpointer, Checkpoints
from reversal_invariance.training.curve import Curve
from reversal_invariance.training.engine import fit, is_first_rank, local_rank
from reversal_invariance.training.module import LanguageModel
from reversal_invariance.training.progress import Progress
from reversal_invariance.training.recipes import RECIPES
from reversal_invariance.training.settings import Evaluation, Training

# A run can blow up without overflowing. It then ends well above the loss of a uniform guess.
_DIVERGED_RATIO = 1.1
# On a GPU, a pair of runs this long earns back the time to compile.
_FLOPS_WORTH_COMPILING = 2e15


class Setting(NamedTuple):
    """What the runs of a pair have in common. The seed orders the batches."""

    windows: Windows
    training: Training
    evaluation: Evaluation
    seed: int
    checkpoints: Checkpoints | None = None
    device: str = "cpu"


def _epochs(windows: Windows, training: Training) -> float:
    count = len(windows.splits["train"])
    epochs = training.steps * training.batch_size / count
    if epochs > training.max_epochs:
        raise StudyError(
            f"The corpus is too small for these settings: training would pass over its {count} "
            f"windows {epochs:.1f} times, and `training.max_epochs` is {training.max_epochs:g}. "
            f"Add text, or lower `training.steps` to "
            f"{int(training.max_epochs * count / training.batch_size)} or less."
        )
    return epochs


def _train(model: Transformer, direction: str, setting: Setting, curve: Curve) -> Objective | None:
    windows, training, _, seed, checkpoints, device = setting
    torch.manual_seed(seed)  # for a user's objective that starts from random weights
    objective = build_objective(training.objective, model, windows, direction)
    schedule = RECIPES[model.shape.recipe].schedule
    plan = partial(schedule, scale=training.learning_rate_scale, steps=training.steps)
    tokens = training.steps * training.batch_size * model.shape.context
    long = tokens * flops_per_token(model.shape, model.vocab_size) > _FLOPS_WORTH_COMPILING
    module = LanguageModel(model, plan, long and device == "cuda", objective)
    callbacks: list[pl.Callback] = [curve]
    if checkpoints:
        callbacks.append(checkpointer := Checkpointer(checkpoints, direction, module, curve))
        checkpointer.restore()
    batches = Batches(windows.tokens("train", direction), training.steps, training.batch_size, seed)
    fit(module, batches, device, training.devices, callbacks)
    return objective


def train_run(model: Transformer, direction: str, setting: Setting, progress: Progress) -> Record:
    """Train `model` in place, and return its measurements."""
    windows, training, evaluation = setting[:3]
    epochs, device = _epochs(windows, training), setting.device
    if device == "cuda":
        torch.cuda.set_device(local_rank())
    limit = evaluation.validation_windows
    validate = partial(held_out_loss, model.to(device), windows, "validation", direction, limit)
    report = partial(progress.advance, direction) if is_first_rank() else lambda *_: None
    curve = Curve(training.steps, evaluation.points, validate, report)
    objective = _train(model, direction, setting, curve)
    final, untrained = curve.points[-1]["bits_per_byte"], curve.untrained
    sound = final is not None and untrained is not None and final < _DIVERGED_RATIO * untrained
    scores = assess(model.to(device), windows, direction, evaluation.test_windows) if sound else {}
    if scores and objective:
        test = windows.sample("test", direction, evaluation.test_windows)
        scores["term"] = held_out_term(objective.to(device), model, test)
    model.cpu()
    return {
        "direction": direction,
        "status": "finished" if scores else "diverged",
        "recipe": model.shape.recipe,
        "parameters": sum(weight.numel() for weight in model.parameters()),
        "tokens_seen": curve.points[-1]["tokens_seen"],
        "epochs": epochs,
        "bits_per_byte": None,
        "device": device,
        "curve": curve.points,
    } | scores
