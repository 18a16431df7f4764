"""The study's figures and tables, embedded in the page."""

import base64
from collections.abc import Mapping
from pathlib import Path

from reversal_invariance.store.files import Record
from reversal_invariance.verdicts.tables import Tables

_ROWS_SHOWN = 40


def _embedded(file: Path, kind: str, caption: Path) -> Record:
    return {
        "name": file.stem,
        "data": f"data:{kind};base64,{base64.b64encode(file.read_bytes()).decode()}",
        "caption": caption.read_text(encoding="utf-8"),
    }


def embedded_figures(files: Mapping[str, Path], captions: Path) -> dict[str, Record]:
    return {
        name: _embedded(file, "image/png", captions / f"figures/{name}.rst")
        for name, file in files.items()
    }


def embedded_tables(tables: Tables, files: Mapping[str, Path], captions: Path) -> dict[str, Record]:
    """Those that have rows: the first few to read, and the whole to download."""
    found = {}
    for name, file in files.items():
        if len(head := tables[name].head(_ROWS_SHOWN)):
            head = head.select(column for column in head if column.null_count() < len(head))
            whole = _embedded(file, "text/csv", captions / f"tables/{name}.rst")
            found[name] = whole | {"head": head, "height": len(tables[name])}
    return found
