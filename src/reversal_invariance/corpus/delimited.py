"""Reads CSV and TSV as people save them."""

import csv
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

from reversal_invariance.corpus.columns import find_column, matches
from reversal_invariance.corpus.settings import MAX_DOCUMENT_BYTES, Source
from reversal_invariance.errors import StudyError

_DELIMITERS = ",;\t|"
_LINES_ABOVE_HEADER = 20


def _find_header(top: list[str], source: Source, file: Path) -> tuple[int, str, list[str]]:
    """The header is the first line that names the text column, which also shows the delimiter."""
    delimiters = source.delimiter or ("\t" if ".tsv" in file.name.lower() else "") + _DELIMITERS
    rows = [
        (index, delimiter, next(csv.reader([line], delimiter=delimiter)))
        for index, line in enumerate(top)
        for delimiter in delimiters
    ]
    for index, delimiter, names in rows:
        # Under a line as full as itself, a match is a value that happens to equal the name.
        above = next(csv.reader([top[index - 1] if index else ""], delimiter=delimiter))
        is_data = 1 < sum(map(bool, names)) <= sum(map(bool, above))
        if matches(source.text_column, names) and not is_data:
            return index, delimiter, names
    first = next(index for index, line in enumerate(top) if line.strip())
    return max((row for row in rows if row[0] == first), key=lambda row: len(row[2]))


def csv_entries(lines: Iterator[str], source: Source, file: Path) -> Iterator[tuple[int, str]]:
    """Each text, with the line on which it starts."""
    csv.field_size_limit(MAX_DOCUMENT_BYTES)
    top = list(itertools.islice(lines, _LINES_ABOVE_HEADER + 1))
    if not any(line.strip() for line in top):
        raise StudyError(f"`path`: {file} has no header. Name its columns in its first line.")
    index, delimiter, header = _find_header(top, source, file)
    column = find_column(source.text_column, header, file)
    rest: Iterable[str] = itertools.chain(top[index + 1 :], lines)
    spaced = len(header) > 1 and all(name.startswith(" ") for name in header[1:])
    rows = csv.reader(rest, delimiter=delimiter, skipinitialspace=spaced, strict=True)
    number = index + 2
    try:
        for row in rows:
            if any(cell.strip() for cell in row):
                if len(row) <= column or any(row[len(header) :]):
                    raise csv.Error(f"{len(row)} fields, where the header has {len(header)}")
                yield number, row[column]
            number = index + 2 + rows.line_num
    except csv.Error as error:
        raise StudyError(
            f"`path`: cannot read line {number} of {file} ({error}). Put texts that hold "
            f"{delimiter!r} or a quote in double quotes, or set `delimiter`."
        ) from None
