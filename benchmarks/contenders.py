"""The models under comparison, and one way to train each."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.utils.data import DataLoader

from reversal_invariance.model.scoring import held_out_loss
from reversal_invariance.model.settings import Architecture
from reversal_invariance.model.transformer import Transformer
from reversal_invariance.tokenization.windows import PADDING, Windows
from reversal_invariance.training.batches import Batches
from reversal_invariance.training.module import LanguageModel
from reversal_invariance.training.recipes import adamw
from reversal_invariance.training.run import make_trainer
from reversal_invariance.training.settings import Training

_WARM_UP_STEPS = 3


def _transformers(shape: Architecture, vocab_size: int) -> nn.Module:
    import transformers

    config = transformers.GPT2Config(
        vocab_size=vocab_size,
        n_positions=shape.context,
        n_embd=shape.width,
        n_layer=shape.layers,
        n_head=shape.heads,
        # torch's fused form of GPT-2's activation, and no dropout: both favour the peer.
        activation_function="gelu_pytorch_tanh",
        resid_pdrop=0,
        embd_pdrop=0,
        attn_pdrop=0,
        use_cache=False,
        bos_token_id=0,
        eos_token_id=0,
    )
    return transformers.GPT2LMHeadModel(config)


def _litgpt(shape: Architecture, vocab_size: int) -> nn.Module:
    import litgpt

    config = litgpt.Config(
        block_size=shape.context,
        padded_vocab_size=vocab_size,
        vocab_size=vocab_size,
        n_layer=shape.layers,
        n_embd=shape.width,
        n_head=shape.heads,
        rotary_percentage=1.0,
        parallel_residual=False,
        bias=False,
    )
    model = litgpt.GPT(config)
    return model.apply(model._init_weights)


PEERS = {"transformers": _transformers, "litgpt": _litgpt}


class Peer(nn.Module):
    """Gives a peer our loss, so that both are scored by the same code."""

    def __init__(self, name: str, shape: Architecture, vocab_size: int) -> None:
        super().__init__()
        self.inner, self.boundary = PEERS[name](shape, vocab_size), vocab_size - 1

    @property
    def embedding(self) -> Tensor:
        return next(self.parameters())

    def nll(self, tokens: Tensor, reading: object = None) -> Tensor:
        output = self.inner(F.pad(tokens[:, :-1].clamp(min=0), (1, 0), value=self.boundary))
        logits = getattr(output, "logits", output).flatten(0, 1)
        losses = F.cross_entropy(logits, tokens.flatten(), ignore_index=PADDING, reduction="none")
        return losses.view_as(tokens)


class _Timed(LanguageModel):
    """Our Lightning module, without its learning curve, and with AdamW if asked."""

    def __init__(self, model: Transformer, training: Training, tick: Any, use_adamw: bool) -> None:
        super().__init__(model, training, 0, lambda: None, tick)
        self._use_adamw = use_adamw

    def configure_optimizers(self) -> Any:
        if not self._use_adamw:
            return super().configure_optimizers()
        schedule = adamw(self.model, 1e-3, self._settings.steps)
        return [schedule.optimizer], [{"scheduler": schedule, "interval": "step"}]


class Arena(NamedTuple):
    """The data and device that every contender gets. Training returns seconds per step."""

    windows: Windows
    batch_size: int
    device: str

    def _batches(self, steps: int) -> Batches:
        return Batches(self.windows.tokens("train", "forward"), steps, self.batch_size, seed=0)

    def _clock(self, steps: int) -> tuple[Callable[..., None], list[float]]:
        """A function to call after each step, and its readings after warm-up and at the end."""
        counts, times = iter(range(1, steps + 1)), []

        def tick(*_: object) -> None:
            if next(counts) in (_WARM_UP_STEPS, steps):
                if self.device == "cuda":
                    torch.cuda.synchronize()
                times.append(time.perf_counter())

        return tick, times

    def train_ours(self, model: Transformer, steps: int, use_adamw: bool = False) -> float:
        tick, times = self._clock(steps)
        training = Training(steps, self.batch_size, 1, float("inf"), self.device)
        loader = DataLoader(self._batches(steps), batch_size=None)
        make_trainer(self.device).fit(_Timed(model, training, tick, use_adamw), loader)
        return (times[1] - times[0]) / (steps - _WARM_UP_STEPS)

    def train_peer(self, peer: Peer, steps: int, rate: float, clip: bool = False) -> float:
        """A plain loop. Clipping helps a peer learn; it is left out when the peer is timed."""
        tick, times = self._clock(steps)
        schedule, batches = adamw(peer.to(self.device), rate, steps), self._batches(steps)
        for step in range(steps):
            with torch.autocast(self.device, torch.bfloat16, enabled=self.device == "cuda"):
                loss = peer.nll(batches[step].to(self.device)).mean()
            loss.backward()
            if clip:
                nn.utils.clip_grad_norm_(peer.parameters(), 1.0)
            schedule.optimizer.step()
            schedule.optimizer.zero_grad()
            schedule.step()
            tick()
        return (times[1] - times[0]) / (steps - _WARM_UP_STEPS)

    def loss(self, model: Any) -> float:
        found = held_out_loss(model.to(self.device), self.windows, "validation", "forward", 1024)
        return found or float("inf")
