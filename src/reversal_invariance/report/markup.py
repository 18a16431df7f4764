"""Tables and files as HTML. Every cell is escaped, so no text of the user's becomes markup."""

import base64
import mimetypes
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path
from typing import NamedTuple


class Link(NamedTuple):
    text: str
    anchor: str


def _cell(value: object) -> str:
    if isinstance(value, Link):
        return f'<a href="#{escape(value.anchor)}">{escape(value.text)}</a>'
    return escape(
        "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)
    )


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(tag: str, cells: Sequence[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{_cell(cell)}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(line("td", row) for row in rows)
    return f"<table><thead>{line('th', header)}</thead><tbody>{body}</tbody></table>"


def embedded(file: Path) -> str:
    data = base64.b64encode(file.read_bytes()).decode()
    return f"data:{mimetypes.guess_type(file)[0]};base64,{data}"
