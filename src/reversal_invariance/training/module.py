"""One training run, as a Lightning module."""

from collections.abc import Callable
from typing import Any

import lightning.pytorch as pl
import torch
from lightning.pytorch.utilities.types import OptimizerLRSchedulerConfig

from reversal_invariance.model.transformer import Transformer
from reversal_invariance.storage import Record
from reversal_invariance.tokenization.windows import PADDING
from reversal_invariance.training.recipes import RECIPES
from reversal_invariance.training.settings import Training


class LanguageModel(pl.LightningModule):
    """Minimises next-token NLL, and records a learning curve on the way."""

    def __init__(
        self,
        model: Transformer,
        training: Training,
        points: int,
        validate: Callable[[], float | None],
        on_step: Callable[[float | None], None],
    ) -> None:
        super().__init__()
        self.model = model
        self.curve: list[Record] = []
        self._settings, self._validate, self._on_step = training, validate, on_step
        self._curve_steps = {round(training.steps * i / points) for i in range(1, points + 1)}
        self._tokens_seen: torch.Tensor | int = 0
        self._latest = validate()

    def training_step(self, batch: torch.Tensor) -> torch.Tensor:
        self._tokens_seen += (batch != PADDING).sum()
        # Padding counts in the mean, so that a byte weighs the same in both directions.
        return self.model.nll(batch).mean()

    def on_train_batch_end(self, outputs: Any, batch: Any, batch_idx: int) -> None:
        # This hook runs outside autocast, so held-out loss is float32 on a GPU too.
        if self.global_step in self._curve_steps:
            self._latest = self._validate()
            self.curve.append(
                {
                    "step": self.global_step,
                    "tokens_seen": int(self._tokens_seen),
                    "bits_per_byte": self._latest,
                }
            )
        self._on_step(self._latest)

    def configure_optimizers(self) -> OptimizerLRSchedulerConfig:
        recipe, settings = RECIPES[self.model.shape.recipe], self._settings
        schedule = recipe.schedule(self.model, settings.learning_rate_scale, settings.steps)
        return {
            "optimizer": schedule.optimizer,
            "lr_scheduler": {"scheduler": schedule, "interval": "step"},
        }

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        # Lightning's own clipping refuses a fused optimiser under mixed precision.
        if limit := RECIPES[self.model.shape.recipe].max_gradient_norm:
            torch.nn.utils.clip_grad_norm_(self.parameters(), limit)
