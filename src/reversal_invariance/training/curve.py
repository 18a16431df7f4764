"""Records a learning curve as a run goes."""

from collections.abc import Callable
from typing import Any

from torch import Tensor

from reversal_invariance.store.files import Record
from reversal_invariance.training.framework import pl
from reversal_invariance.windows.files import PADDING


class Curve(pl.Callback):
    """Takes the validation loss at evenly spaced steps, of which the last is the run's last."""

    def __init__(
        self,
        steps: int,
        points: int,
        validate: Callable[[], float | None],
        on_step: Callable[[int, float | None], None],
    ) -> None:
        self.points: list[Record] = []
        self.untrained = validate()
        self._validate, self._on_step = validate, on_step
        self._due = {round(steps * i / points) for i in range(1, points + 1)}
        self._tokens_seen: Tensor | int = 0

    def on_train_batch_end(
        self, trainer: Any, module: Any, _: Any, batch: Tensor, *__: Any
    ) -> None:
        step = module.steps_done
        self._tokens_seen += (batch != PADDING).sum()
        if step in self._due:
            seen, loss = int(self._tokens_seen), self._validate()
            self.points.append({"step": step, "tokens_seen": seen, "bits_per_byte": loss})
            if trainer.logger and loss is not None:
                trainer.logger.log_metrics({"validation/bits_per_byte": loss}, step)
                trainer.logger.experiment.flush()
        self._on_step(step, self.points[-1]["bits_per_byte"] if self.points else self.untrained)

    def state_dict(self) -> Record:
        return {"points": self.points, "tokens_seen": int(self._tokens_seen)}

    def load_state_dict(self, state_dict: Record) -> None:
        self.points, self._tokens_seen = state_dict["points"], state_dict["tokens_seen"]

    def inherit(self, shared: Record, is_alike: bool) -> None:
        """Take, for each step that a shorter run has passed, the nearest point that it has.

        Points that were taken on other windows are left out.
        """
        points = shared["points"] if is_alike else []
        passed = [step for step in self._due if points and step <= points[-1]["step"]]
        nearest = {min((abs(p["step"] - step), p["step"]) for p in points)[1] for step in passed}
        kept = [point for point in points if point["step"] in nearest]
        self.load_state_dict(shared | {"points": kept})
