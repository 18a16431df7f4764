"""Finds the user's files, and looks into them before any job starts."""

import hashlib
import itertools
import os
from collections.abc import Iterable
from contextlib import suppress

from reversal_invariance.corpus.files import find_files, read_files
from reversal_invariance.corpus.settings import MEGABYTE, Source
from reversal_invariance.errors import StudyError

_DOCUMENTS_TO_TRY = 20
_SOTU_BYTES = 12 * MEGABYTE
_EXPANSION = {".gz": 3, ".bz2": 4, ".xz": 4, ".parquet": 2}


def local_files(sources: Iterable[Source]) -> dict[str, list[str]]:
    """The files of each corpus. Reading its first documents shows a wrong column or encoding."""
    files = {}
    for source in sources:
        try:
            files[source.name] = [str(file) for file in find_files(source)] if source.path else []
            for file in files[source.name]:
                if "{" in file:
                    raise StudyError(f"`path`: Snakemake cannot track {file}. Drop the braces.")
            if source.path:
                list(itertools.islice(read_files(source), _DOCUMENTS_TO_TRY))
        except StudyError as error:
            raise StudyError(f"corpus {source.name}, {error}") from None
    return files


def text_bytes(source: Source) -> float | None:
    """Roughly how much text a source will give, if that can be told without reading it."""
    sizes = [source.max_mb * MEGABYTE] if source.max_mb else []
    if source.package or source.synthetic:
        sizes.append(source.synthetic["symbols"] if source.synthetic else _SOTU_BYTES)
    elif source.path:
        with suppress(StudyError):
            files = find_files(source)
            sizes.append(sum(f.stat().st_size * _EXPANSION.get(f.suffix.lower(), 1) for f in files))
    return min(sizes, default=None)


def stamp(files: Iterable[str]) -> str:
    """Sizes and times. Snakemake alone would miss a file that is replaced by an older one."""
    found = [(status.st_size, int(status.st_mtime)) for status in map(os.stat, files)]
    return hashlib.sha256(repr(found).encode()).hexdigest()[:16]
