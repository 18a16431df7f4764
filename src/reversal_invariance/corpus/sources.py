"""Presents every kind of text as documents."""

from collections.abc import Iterator
from pathlib import Path

from reversal_invariance.corpus.packages import PACKAGES
from reversal_invariance.corpus.reading.columns import Entry, Row, rows_of
from reversal_invariance.corpus.reading.files import read_files
from reversal_invariance.corpus.reading.selection import select
from reversal_invariance.corpus.settings import Source
from reversal_invariance.errors import StudyError
from reversal_invariance.imports import load


def _hub_entries(source: Source, split: str) -> Iterator[Entry]:
    import datasets

    where = {"path": source.dataset, "name": source.config, "revision": source.revision}
    loader = datasets.load_dataset_builder(**where).name
    # Left to itself, the CSV loader reads `NA` as missing and `007` as 7.
    wanted = filter(None, (source.text_column, source.id_column))
    spellings = (s for name in wanted for s in (name, name.lower(), name.title(), name.upper()))
    as_typed = {"keep_default_na": False, "converters": dict.fromkeys(spellings, str)}
    options = where | (as_typed if loader == "csv" else {})
    rows = datasets.load_dataset(**options, split=split, streaming=source.streaming)
    for number, row in enumerate(rows):
        # The text loader keeps a file's byte-order mark.
        yield number, {"text": row["text"].removeprefix("\ufeff")} if loader == "text" else row


def _read_hub(source: Source, split: str) -> Iterator[Row]:
    where = f"{source.dataset}:{split}" if source.splits else source.dataset
    try:
        yield from rows_of(_hub_entries(source, split), source, where)
    except StudyError:
        raise
    except Exception as error:  # The client's many layers share no class of error.
        raise StudyError(
            f"`dataset`: cannot load {source.dataset} ({error}). Check `dataset`, `config`, "
            f"`{'splits' if source.splits else 'split'}` and `revision`, and the network. A gated "
            "data set needs `hf auth login`, and a folder from `save_to_disk` needs `path`."
        ) from None


def open_source(source: Source, wheel: Path | None = None) -> dict[str, Iterator[Row]]:
    """The documents of each of the source's parts. A public corpus may need its `wheel`.

    Local text goes through our own readers: the loaders of `datasets` turn the text `NA` into a
    missing value, keep a byte-order mark, and cannot name the line at fault.
    """
    if source.package:
        package = PACKAGES[source.package]
        return {"": load(package.place)(wheel, package.part)}
    if source.dataset:
        return {part: _read_hub(source, split) for part, split in source.parts.items()}
    return read_files(select(source), source)
