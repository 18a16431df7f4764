"""Gives each value in a store of release 0.2.0 its checksums, and finds those that are damaged."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from reversal_invariance.corpus.documents import read_documents
from reversal_invariance.corpus.requests import DOCUMENTS, WHEEL
from reversal_invariance.corpus.reversal import reverse
from reversal_invariance.corpus.settings import SPLITS
from reversal_invariance.errors import StudyError
from reversal_invariance.store.digest import key_of, sha256_of
from reversal_invariance.store.files import Record, read_record, write_record
from reversal_invariance.store.folder import CHECKSUMS, Store
from reversal_invariance.store.request import MANIFEST, ROWS
from reversal_invariance.tokenization.requests import TOKENIZER_FILES
from reversal_invariance.training.requests import RECORD

_ROWS_ALONE = ("families", "measurements", "pretrained", "stability", "convergence", "kgrams")
# The folders of each kind of value, and their files in the order in which they were written.
_FILES: dict[str, tuple[str, ...]] = {
    "wheels/*": (WHEEL,),
    "corpora/*": (DOCUMENTS, MANIFEST),
    "downloads/*": (MANIFEST,),
    "tokenizers/*": TOKENIZER_FILES,
    "reversals/*": (DOCUMENTS, ROWS),
    "windows/*/*": (*(f"{split}.bin" for split in SPLITS), MANIFEST),
    "runs/*": (RECORD,),
    "scores/*/*": (ROWS,),
    "random-checks/*": (ROWS,),
    **{f"{kind}/*": (ROWS,) for kind in _ROWS_ALONE},
}
# What reading a damaged or edited file can raise.
_UNREADABLE = (StudyError, FileNotFoundError, LookupError, TypeError, AttributeError)


class _UnsoundError(Exception):
    """A file is not what was stored, and no digest of the stored one is known."""


def values_in(store: Store) -> Iterator[tuple[Path, tuple[str, ...]]]:
    """Each one's folder, and the files that it must have."""
    for pattern, names in _FILES.items():
        yield from ((folder, names) for folder in sorted(store.root.glob(f"{pattern}/")))


def holds_documents(path: Path, manifest: Record, reversal: str | None = None) -> bool:
    """The manifest's digest is of the texts, not of the file. `reversal` turns them back."""
    content, counts = hashlib.sha256(), Counter[tuple[str, str]]()
    with_ids = manifest.get("synthetic") and not manifest.get("surrogate")
    try:
        for name, split, text in read_documents(path):
            data = (reverse(text, reversal) if reversal else text).encode()
            content.update(hashlib.sha256(data + name.encode() if with_ids else data).digest())
            counts.update({(split, "documents"): 1, (split, "bytes"): len(data)})
        splits = {s: {key: counts[s, key] for key in ("documents", "bytes")} for s in SPLITS}
        return bool([content.hexdigest(), splits] == [manifest["sha256"], manifest["splits"]])
    except _UNREADABLE:
        return False


def _require(is_sound: object, file: Path) -> None:
    if not is_sound:
        raise _UnsoundError(file)


def _of_tokenizers(folder: Path) -> Record:
    """The windows that were cut with them name their digests."""
    windows = folder.parent.with_name("windows") / key_of(["windows", 1, folder.name])
    for manifest in sorted(windows.glob(f"*/{MANIFEST}")):
        with suppress(*_UNREADABLE):
            return {name: read_record(manifest)["origin"][name] for name in TOKENIZER_FILES}
    return {}


def _recorded(kind: str, folder: Path, last: Path) -> Record | None:
    """The digests that the release kept of a value's files. None if nothing vouches for them."""
    if kind == "wheels":
        _require(key_of([kind, sha256_of(last)]) == folder.name, last)
        return {}
    record = read_record(last)
    if kind == "runs":
        _require(key_of(record["identity"]) == folder.name, last)
        return dict(record["files"]) if "files" in record else None
    if kind == "windows":
        shared = [record[name] for name in ("context", "dtype", "permutation", "widths", "edges")]
        _require(key_of([record["files"]["train"], *shared]) == record["digest"], last)
        return {f"{split}.bin": digest for split, digest in record["files"].items()}
    if kind == "corpora":
        _require(holds_documents(folder / DOCUMENTS, record), folder / DOCUMENTS)
        return {}
    if kind == "reversals":
        row, documents = record["corpora"][0], folder / DOCUMENTS
        if row["reversal"] != "token" and not row["documents_not_involution"]:
            _require(holds_documents(documents, row, row["reversal"]), documents)
    return (_of_tokenizers(folder) or None) if kind == "tokenizers" else None


def write_checksums(store: Store, folder: Path, names: tuple[str, ...]) -> list[Path]:
    """Returns its damaged files. Reading any of those is refused from then on."""
    value, last = folder.relative_to(store.root), folder / names[-1]
    try:
        recorded = _recorded(value.parts[0], folder, last)
        if recorded is None and (folder / CHECKSUMS).exists():
            recorded = store.checksums(folder)
    except _UnsoundError as error:
        return [error.args[0]]
    except _UNREADABLE:
        return [last]
    paths = [folder / name for name in sorted({*names, *(recorded or ())})]
    found = {path.name: sha256_of(path) for path in paths if path.exists()}
    files = found | (recorded or {})
    write_record(folder / CHECKSUMS, {"value": value.as_posix(), "files": files})
    return [path for path in paths if found.get(path.name, "") != files.get(path.name)]
