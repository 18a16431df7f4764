"""Opens a file, on disk or in a zip archive, as bytes or as text."""

import bz2
import codecs
import gzip
import io
import lzma
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import IO, Any, NamedTuple

from reversal_invariance.corpus.reading.formats import compression_of
from reversal_invariance.corpus.settings import MAX_RECORD_CHARACTERS, MEGABYTE
from reversal_invariance.errors import StudyError

# No decoder gives half of a surrogate pair, so this marks the place of a byte that it refused.
_UNDECODABLE = "\udc80"
codecs.register_error("mark", lambda error: (_UNDECODABLE, error.end))


class File(NamedTuple):
    path: Path
    member: str = ""  # its name within `path`, if that is an archive
    size: int = 0

    @property
    def name(self) -> Path:
        return self.path / self.member.lstrip("/")

    def __str__(self) -> str:
        return str(self.name)


def _zstd(data: IO[bytes]) -> Any:
    import pyarrow as pa  # Checking a config stays quick for the other formats.

    return pa.CompressedInputStream(data, "zstd")


_DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    "": lambda data: data,
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": _zstd,
    ".zstd": _zstd,
}


@lru_cache(maxsize=1)
def _archive(path: Path, changed: int) -> zipfile.ZipFile:
    """Kept open, or each member would cost a reading of the whole list."""
    return zipfile.ZipFile(path)


def archive_at(path: Path) -> zipfile.ZipFile:
    return _archive(path.absolute(), path.stat().st_ctime_ns)


@contextmanager
def opened(file: File) -> Iterator[IO[bytes]]:
    with (
        archive_at(file.path).open(file.member) if file.member else file.path.open("rb") as stored,
        _DECOMPRESSORS[compression_of(file.name)](stored) as data,
    ):
        yield data


def fragments(
    file: File, encoding: str, most: int = MEGABYTE, by_line: bool = True
) -> Iterator[tuple[int, str]]:
    """The text, at `most` so many characters at a time, with the line on which those start."""
    with opened(file) as data:
        text, number, is_first = io.TextIOWrapper(data, encoding, "mark"), 1, True
        while fragment := text.readline(most) if by_line else text.read(most):
            if _UNDECODABLE in fragment:
                number += fragment.partition(_UNDECODABLE)[0].count("\n")
                raise StudyError(
                    f"`encoding`: line {number} of {file} is not valid {encoding}. Name the one "
                    "it was saved in, such as `encoding: cp1252` or `encoding: utf-16`. If it is "
                    "no text, leave it out with a glob in `path`."
                )
            yield number, fragment.removeprefix("\ufeff") if is_first else fragment
            number, is_first = number + fragment.count("\n"), False


def lines(file: File, encoding: str) -> Iterator[str]:
    """Never holds more than the largest record allowed, however the file is laid out."""
    for number, line in fragments(file, encoding, MAX_RECORD_CHARACTERS + 1):
        if len(line) > MAX_RECORD_CHARACTERS:
            raise StudyError(
                f"`format`: line {number} of {file} is over the limit of {MAX_RECORD_CHARACTERS:,} "
                "characters for one record. A JSON array needs `format: json`."
            )
        yield line
