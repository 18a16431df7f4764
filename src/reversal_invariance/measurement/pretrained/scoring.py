"""The rows of one published model, or pair of them, on one corpus."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from reversal_invariance.corpus.documents import read_texts
from reversal_invariance.corpus.requests import DOCUMENTS
from reversal_invariance.errors import StudyError
from reversal_invariance.measurement.pretrained import readings, tables
from reversal_invariance.measurement.pretrained.loading import load_published
from reversal_invariance.measurement.pretrained.windows import PublishedPair, cut
from reversal_invariance.measurement.requests import PretrainedRequest
from reversal_invariance.models.devices import find_device
from reversal_invariance.models.network import Reading
from reversal_invariance.store.downloads import Download
from reversal_invariance.store.environment import describe_environment, job_threads
from reversal_invariance.store.files import Record, read_record
from reversal_invariance.store.folder import Store
from reversal_invariance.store.hub import NOTE, TOKENIZER
from reversal_invariance.tokenization.external import read_external


@contextmanager
def _naming(*models: Download) -> Iterator[None]:
    try:
        yield
    except StudyError as error:
        raise StudyError(f"{' and '.join(model.place for model in models)}: {error}") from None


def _note(model: Download, direction: str, key: str) -> Record:
    note = read_record(model.files[NOTE]) if NOTE in model.files else {}
    if note.get("direction", direction) != direction:
        raise StudyError(
            f"`{key}` is {model.place}, whose {NOTE} says that it reads {note['direction']} text. "
            "List the forward one as `model`, and the reversed one as `reversed_model`."
        )
    return note


def _reversal(request: PretrainedRequest, backward: Download) -> str:
    noted = _note(backward, "reversed", "reversed_model").get("reversal")
    if noted and request.reversal not in (None, noted):
        raise StudyError(
            f"{backward.place} was trained on text reversed by {noted}, and `reversal` is "
            f"{request.reversal}. Remove that key."
        )
    return noted or request.reversal or request.corpus_reversal


def _pair(request: PretrainedRequest, models: list[Download]) -> PublishedPair:
    _note(models[0], "forward", "model")
    first, last = (read_external(models[i].files[TOKENIZER], leading_space=True) for i in (0, -1))
    reversal = _reversal(request, models[1]) if request.reversed_model else "token"
    if reversal == "token" and first.get_vocab() != last.get_vocab():
        raise StudyError(
            f"{models[0].place} and {models[1].place} have different tokenizers, so one cannot "
            "read the other's tokens in reverse. Set `reversal` to the unit that was used."
        )
    return PublishedPair(first, last, reversal)


class _Scorer:
    def __init__(self, store: Store, request: PretrainedRequest) -> None:
        self._request, self._device = request, find_device(request.device)
        self._models = [Download(store, download) for download in request.downloads]
        self._pair = _pair(request, self._models)
        with _naming(*self._models):
            texts = read_texts(store.file(request.corpus, DOCUMENTS), ["test"])
            self._windows = cut(self._pair, texts, request.context)

    def _reader(self, side: int) -> readings.Reader:
        model = self._models[side]
        with _naming(model):
            network = load_published(model.folder, self._request.context, self._device)
            used = self._windows.splits["test"][:, side]
            if (highest := self._pair.as_model_ids(used, 0).max()) >= network.vocab_size:
                raise StudyError(f"Its tokenizer gives the id {highest}, which the model lacks.")
        return readings.Reader(network, self._pair, self._windows, self._request.windows)

    def _origin(self, side: int) -> Record:
        return {"revision": self._models[side].revision, "device": self._device}

    def _forward(self) -> tuple[readings.Scored, list[Record], list[Record]]:
        reader, alpha = self._reader(0), self._request.alpha
        forward = reader.plain("forward")
        causal = reader.backwards(forward, Reading.CAUSAL)
        rows = [forward.row("forward"), *reader.mirrored_rows(forward, causal)]
        rows.append(readings.compared("causal", causal, forward))
        divergences = [
            readings.divergence("token", causal.nats - forward.nats, forward.tokens, alpha),
            *(reader.reordered(unit, alpha) for unit in ("word", "sentence")),
        ]
        return forward, [row | self._origin(0) for row in rows], divergences

    def rows(self) -> Record:
        """The models are loaded one after the other."""
        (forward, rows, divergences), gaps = self._forward(), []
        if self._request.reversed_model:
            backward = self._reader(1).plain("reversed")
            rows.append(backward.row("reversed") | self._origin(1))
            gap = readings.gap({"forward": forward, "reversed": backward}, self._request.alpha)
            gaps.append(gap | {"reversal": self._pair.reversal})
        return {
            tables.READINGS.name: rows,
            tables.MODEL_DIVERGENCE.name: divergences,
            tables.GAPS.name: gaps,
        }


def score(store: Store, request: PretrainedRequest) -> None:
    torch.set_num_threads(job_threads())
    rows = _Scorer(store, request).rows()
    store.write_rows(request, rows | {"environment": describe_environment()})
