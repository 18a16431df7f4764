"""Everything that a `path` names: a file, a folder, a glob, or a part of a zip archive."""

import fnmatch
import glob
import itertools
import zipfile
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

from reversal_invariance.corpus.formats import is_archive
from reversal_invariance.corpus.streams import File, archive_at
from reversal_invariance.errors import StudyError

MAX_FILES = 1_000_000


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def _walk(top: Path) -> Iterator[Path]:
    """Each folder is entered once, and through a link only if there is no other way to it."""
    seen, pending = set(), deque([top])
    while pending:
        folder = pending.popleft()
        if (real := folder.resolve()) in seen:
            continue
        seen.add(real)
        for entry in sorted(folder.iterdir()):
            if _is_hidden(entry.name):
                continue
            if not entry.is_dir():
                yield entry
            elif entry.is_symlink():
                pending.append(entry)
            else:
                pending.appendleft(entry)


def _files(paths: Iterable[Path], place: Path) -> list[File]:
    try:
        found = sorted(itertools.islice(paths, MAX_FILES + 1))
    except OSError as error:
        raise StudyError(f"`path`: cannot list all of {place} ({error}).") from None
    if len(found) > MAX_FILES:
        raise StudyError(f"`path`: {place} is over the limit of {MAX_FILES:,} files. Name fewer.")
    return [File(path, size=path.stat().st_size if path.is_file() else 0) for path in found]


def in_folder(folder: Path) -> list[File]:
    return _files(_walk(folder), folder)


def in_archive(path: Path) -> list[File]:
    try:
        members = archive_at(path).infolist()
    except (OSError, zipfile.BadZipFile) as error:
        raise StudyError(f"`path`: cannot read {path} ({error}). Fetch it again.") from None
    files = (
        File(path, member.filename, member.file_size)
        for member in members
        if not member.is_dir() and not any(map(_is_hidden, Path(member.filename).parts))
    )
    return sorted(files, key=lambda file: file.name)


def matching(pattern: Path) -> list[File]:
    """With the folders that it matches."""
    for archive in (path for path in pattern.parents if is_archive(path) and path.is_file()):
        inner, files = str(pattern.relative_to(archive)), in_archive(archive)
        # Here a star reaches into folders by itself.
        wanted = inner.replace("**/", "*")
        exact = [file for file in files if file.name.is_relative_to(pattern)]
        return exact or [file for file in files if fnmatch.fnmatchcase(file.member, wanted)]
    return _files(map(Path, glob.iglob(str(pattern), recursive=True)), pattern)
