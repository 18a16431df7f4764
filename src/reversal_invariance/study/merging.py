"""A part as one file, with its scores and measurements but no weights, and the way back."""

import json
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from reversal_invariance.errors import StudyError
from reversal_invariance.store.files import FORMAT, Record, atomic, check_format
from reversal_invariance.store.paths import Store
from reversal_invariance.store.requests import MANIFEST, DownloadRequest, PretrainedRequest
from reversal_invariance.study.design import Entry, Study

_HEADER = "part.json"
_LARGEST_RECORD_MB = 256
_NOTES = {
    "new": "were taken into the store",
    "other": "differ from those that the store has already, which stay",
    "unused": "are for another config, text or release. What is needed in their place is made "
    "again, and that may take training",
}


def _records(store: Store, entries: Iterable[Entry]) -> dict[str, Path]:
    """The files of the store that a part holds for these entries, by their names in it."""
    files = []
    for request, _, seed in entries:
        files.append(Path(store.rows(request, seed)))
        if isinstance(request, PretrainedRequest):
            files += [store.file(download, MANIFEST) for download in request.downloads]
    return {file.relative_to(store.root).as_posix(): file for file in files}


def write_part(path: Path, store: Store, entries: Iterable[Entry], code: Record) -> int:
    """Returns its number of records."""
    records = _records(store, entries)
    with atomic(path) as scratch, zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(_HEADER, json.dumps({"format": FORMAT, "code": code}))
        for name, file in records.items():
            archive.writestr(name, file.read_bytes())
    return len(records)


@contextmanager
def _opened(path: Path) -> Iterator[tuple[zipfile.ZipFile, Record]]:
    try:
        with zipfile.ZipFile(path) as archive:
            if any(member.file_size > _LARGEST_RECORD_MB * 1e6 for member in archive.infolist()):
                raise StudyError(f"{path} holds a file of over {_LARGEST_RECORD_MB} MB. Remove it.")
            header = json.loads(archive.read(_HEADER))
            check_format(path, header["format"])
            yield archive, {"file": path.name, "code": header["code"]}
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError):
        raise StudyError(
            f"{path} is damaged, or is no part of a study. Copy it again, or remove it."
        ) from None


def _files(study: Study) -> list[Path]:
    """macOS leaves hidden files beside those that it copies."""
    return sorted(study.paths.parts.glob("[!.]*.zip"))


def _take(archive: zipfile.ZipFile, name: str, file: Path) -> str:
    """What the store has already stays. Returns whether the record is `new`, `known` or `other`."""
    record = archive.read(name)
    if not file.exists():
        with atomic(file) as scratch:
            scratch.write_bytes(record)
        return "new"
    if record == file.read_bytes():
        return "known"
    if name.startswith(DownloadRequest.FOLDER):
        raise StudyError(
            f"{archive.filename} scored other files of a published model than {file} lists. "
            "Give each model a `revision`, and make that part again."
        )
    return "other"


class Merged(NamedTuple):
    files: set[Path]  # of the store, which a part holds too
    notes: list[str]


def merge_parts(study: Study, earlier: Iterable[Entry] = ()) -> Merged:
    """Take into the store what the config asks for from the study's parts, and `earlier` too."""
    paths, merged = _files(study), Merged(set(), [])
    entries = [*study.all_entries, *earlier] if paths else []
    wanted = _records(study.store, entries)
    for path in paths:
        with _opened(path) as (archive, _):
            names = set(archive.namelist()) - {_HEADER}
            used = sorted(names & wanted.keys())
            counts = Counter(_take(archive, name, wanted[name]) for name in used)
        merged.files.update(wanted[name] for name in used)
        counts["unused"] = len(names) - len(used)
        merged.notes.extend(
            f"{counts[kind]:,} of the {len(names):,} records in {path} {what}."
            for kind, what in _NOTES.items()
            if counts[kind]
        )
    return merged


def describe_parts(study: Study) -> Iterator[Record]:
    """Each one's name, and the code that packed it."""
    for path in _files(study):
        with _opened(path) as (_, description):
            yield description
