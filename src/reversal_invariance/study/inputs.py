"""Finds the user's files, and looks into them before any job starts."""

import itertools
from collections.abc import Iterable

from reversal_invariance.corpus.files import find_files, read_files
from reversal_invariance.corpus.settings import Source
from reversal_invariance.errors import StudyError

_DOCUMENTS_TO_TRY = 20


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
