"""Trains two models that differ in direction alone."""

import logging
import time
import warnings
from collections.abc import Iterator
from functools import partial

import lightning.pytorch as pl
import torch
from lightning.pytorch.plugins.environments import LightningEnvironment
from torch.utils.data import DataLoader

from reversal_invariance.corpus.settings import DIRECTIONS
from reversal_invariance.errors import StudyError
from reversal_invariance.model.maps import permute_vocabulary
from reversal_invariance.model.scoring import held_out_loss
from reversal_invariance.model.settings import Architecture
from reversal_invariance.model.transformer import Transformer
from reversal_invariance.storage import Record
from reversal_invariance.tokenization.windows import Windows
from reversal_invariance.training.batches import Batches
from reversal_invariance.training.module import LanguageModel
from reversal_invariance.training.progress import Progress
from reversal_invariance.training.settings import Evaluation, Training


def initial_models(shape: Architecture, windows: Windows, seed: int) -> list[Transformer]:
    """The forward model, and Φπ of it for the reversed text."""
    torch.manual_seed(seed)
    forward = Transformer(shape, windows.vocab_size)
    state = permute_vocabulary(forward.state_dict(), torch.tensor(windows.permutation))
    return [forward, forward.with_state(state)]


def _device(wanted: str) -> str:
    if wanted == "gpu" and not torch.cuda.is_available():
        raise StudyError("`training.device` is gpu, but torch finds no CUDA GPU. Set it to auto.")
    return "cuda" if wanted != "cpu" and torch.cuda.is_available() else "cpu"


def _trainer(device: str) -> pl.Trainer:
    logging.getLogger("lightning.pytorch").setLevel(logging.WARNING)
    logging.getLogger("lightning.pytorch.utilities.rank_zero").setLevel(logging.WARNING)
    # A batch is a slice of a memory map, so worker processes would only add cost.
    warnings.filterwarnings("ignore", ".*does not have many workers.*")
    warnings.filterwarnings("ignore", ".*LeafSpec.*")  # Lightning's use of torch, not ours
    bf16 = device == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return pl.Trainer(
        accelerator=device,
        devices=1,
        precision="bf16-mixed" if bf16 else "32-true",
        max_epochs=1,
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
        # Snakemake owns the job: Lightning must not take its ranks from a scheduler.
        plugins=[LightningEnvironment()],
    )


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


def train_pair(
    windows: Windows,
    shape: Architecture,
    training: Training,
    evaluation: Evaluation,
    seed: int,
    label: str,
) -> Iterator[tuple[Transformer, Record]]:
    """Yield each direction's trained model and its measurements."""
    epochs, device = _epochs(windows, training), _device(training.device)
    progress = Progress(label, 2 * training.steps)
    for direction, model in zip(DIRECTIONS, initial_models(shape, windows, seed), strict=True):
        started = time.perf_counter()
        module = LanguageModel(
            model.to(device),
            training,
            evaluation.points,
            partial(
                held_out_loss,
                model,
                windows,
                "validation",
                direction,
                evaluation.validation_windows,
            ),
            partial(progress.advance, direction),
        )
        tokens = windows.tokens("train", direction)
        batches = Batches(tokens, training.steps, training.batch_size, seed)
        _trainer(device).fit(module, DataLoader(batches, batch_size=None))
        loss = held_out_loss(model.to(device), windows, "test", direction, evaluation.test_windows)
        yield (
            model.cpu(),
            {
                "direction": direction,
                "status": "diverged" if loss is None else "finished",
                "parameters": sum(weight.numel() for weight in model.parameters()),
                "tokens_seen": module.curve[-1]["tokens_seen"],
                "epochs": epochs,
                "bits_per_byte": loss,
                "device": device,
                "seconds": round(time.perf_counter() - started, 2),
                "curve": module.curve,
            },
        )
