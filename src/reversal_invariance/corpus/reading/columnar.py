"""Reads Parquet and Arrow."""

import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from reversal_invariance.corpus.reading.columns import Entry, needed_columns
from reversal_invariance.corpus.reading.streams import File, opened
from reversal_invariance.corpus.settings import MEGABYTE, Source
from reversal_invariance.errors import StudyError

_ROWS_AT_ONCE = 64


@contextmanager
def _on_disk(file: File) -> Iterator[Any]:
    """These formats are read out of order. Given a Python file, Arrow can also abort at exit.

    They compress their own columns, which is all that a name such as `a.parquet.gz` says.
    """
    if not file.member:
        with pa.OSFile(str(file.path)) as data:
            yield data
        return
    with opened(file) as packed, tempfile.NamedTemporaryFile() as copy:
        shutil.copyfileobj(packed, copy)
        copy.flush()
        with pa.OSFile(copy.name) as data:
            yield data


def _entries(file: File, kind: str, batches: Callable[[Any], Iterable[Any]]) -> Iterator[Entry]:
    with _on_disk(file) as data:
        try:
            rows = (row for b in batches(data) for row in b.to_pylist(maps_as_pydicts="lossy"))
            yield from enumerate(rows, start=1)
        except pa.ArrowException as error:
            raise StudyError(
                f"`path`: {file} is not a readable {kind} file ({error}). Fetch it again, or name "
                "its real `format`."
            ) from None


def read_parquet(file: File, source: Source) -> Iterator[Entry]:
    def batches(data: Any) -> Any:
        table = pq.ParquetFile(data, buffer_size=MEGABYTE, pre_buffer=False)
        return table.iter_batches(
            _ROWS_AT_ONCE, columns=needed_columns(table.schema_arrow.names, source)
        )

    return _entries(file, "Parquet", batches)


def read_arrow(file: File, source: Source) -> Iterator[Entry]:
    def batches(data: Any) -> Iterator[Any]:
        # `save_to_disk` writes a stream. Other tools wrap one in a header and a footer.
        try:
            table = pa.ipc.open_file(data)
            stored = map(table.get_batch, range(table.num_record_batches))
        except pa.ArrowInvalid:
            data.seek(0)
            stored = table = pa.ipc.open_stream(data)
        columns = needed_columns(table.schema.names, source)
        for batch in stored:
            for start in range(0, len(batch), _ROWS_AT_ONCE):
                yield batch.select(columns).slice(start, _ROWS_AT_ONCE)

    return _entries(file, "Arrow", batches)
