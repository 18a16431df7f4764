"""Opens stored tokenizers and windows, and checks that they belong together."""

from collections.abc import Iterable
from pathlib import Path

from reversal_invariance.errors import DamagedError
from reversal_invariance.store.digest import sha256_of
from reversal_invariance.store.files import Record, read_record
from reversal_invariance.store.paths import Store
from reversal_invariance.store.requests import (
    MANIFEST,
    PASSAGES,
    ScoreRequest,
    TokenizerRequest,
    WindowsRequest,
)
from reversal_invariance.windows.files import Windows, read_windows
from reversal_invariance.windows.passages import with_passages


def origin_of(store: Store, tokenizers: TokenizerRequest) -> Record:
    """The content that windows are cut from. A data set can change under the same request."""
    corpus = read_record(store.file(tokenizers.corpus, MANIFEST))["sha256"]
    files = {name: sha256_of(store.file(tokenizers, name)) for name in tokenizers.FILES}
    return {"corpus": corpus} | files


def validation_digest(store: Store, request: WindowsRequest | None) -> str | None:
    """Of the text that a learning curve is taken on, which is no part of a run's identity."""
    return read_record(store.file(request, MANIFEST))["files"]["validation"] if request else None


def open_windows(store: Store, request: WindowsRequest, verified: Iterable[str]) -> Windows:
    manifest = store.file(request, MANIFEST)
    recorded, found = read_record(manifest)["origin"], origin_of(store, request.tokenizers)
    for name in (name for name in found if found[name] != recorded[name]):
        source = request.tokenizers.corpus if name == "corpus" else request.tokenizers
        file = store.file(source, MANIFEST if name == "corpus" else name)
        folders = f"{store.file(request.tokenizers).parent} and {manifest.parent.parent}"
        raise DamagedError(file, Path(folders), f"is not what {manifest.parent} was cut from")
    return read_windows(manifest, verified)


def open_scored(store: Store, scores: ScoreRequest, verified: Iterable[str]) -> tuple[Windows, int]:
    """The windows of a run with the test split that is scored, and the most to take of that."""
    assert scores.run.windows
    windows = open_windows(store, scores.run.windows, verified)
    if not scores.passages:
        return windows, scores.windows
    windows = with_passages(windows, store.file(scores.passages, PASSAGES))
    return windows, len(windows.splits["test"])
