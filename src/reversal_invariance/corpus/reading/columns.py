"""From records to documents: finds the text and the id, whatever the format."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from reversal_invariance.corpus.settings import Source
from reversal_invariance.errors import StudyError

# A record's line or row number, and the record.
Entry = tuple[int, Any]
# A document's `text` and `id`, and the `place` where it starts.
Row = dict[str, str]

_ABSENT = object()
# A file is refused if this many of its first records lack the text.
_RECORDS_TO_TRY = 1000
_NAMES_OFFERED, _LONGEST_NAME = 30, 500


def matches(wanted: str, names: Sequence[str]) -> list[int]:
    """Letter case counts only to settle a tie."""
    exact = [i for i, name in enumerate(names) if name == wanted]
    loose = [i for i, name in enumerate(names) if name.strip().casefold() == wanted.casefold()]
    return exact or loose


def no_column(key: str, wanted: str, names: Sequence[str], where: object) -> StudyError:
    """For a column that is missing or repeated."""
    offered = ", ".join(repr(name[:_LONGEST_NAME]) for name in names[:_NAMES_OFFERED])
    count = "more than one" if matches(wanted, names) else "no"
    return StudyError(
        f"`{key}`: {where} has {count} column {wanted!r}. Set `{key}` to one of: {offered}."
    )


def _heads(wanted: str) -> Iterator[tuple[str, str]]:
    """The ways to read `a.b` as a column and a field within it, since a name may hold dots."""
    yield wanted, ""
    yield from ((wanted[:i], wanted[i + 1 :]) for i, letter in enumerate(wanted) if letter == ".")


def needed_columns(names: Sequence[str], source: Source) -> list[str]:
    """All of them if one is not found, so that the message can offer them."""
    found = [
        {names[index] for head, _ in _heads(wanted) for index in matches(head, names)}
        for wanted in filter(None, (source.text_column, source.id_column))
    ]
    return sorted(set().union(*found)) if all(found) else list(names)


def _field(value: Any, wanted: str, key: str, place: str) -> Any:
    """In a list of records, it is the list of that field."""
    if isinstance(value, list):
        found = [_field(item, wanted, key, place) for item in value]
        return found if any(each is not _ABSENT for each in found) else _ABSENT
    if not isinstance(value, dict):
        return _ABSENT
    if wanted in value:
        return value[wanted]
    names = list(map(str, value))
    for head, rest in _heads(wanted):
        if len(indices := matches(head, names)) > 1:
            raise no_column(key, head, names, place)
        if indices:
            inner = list(value.values())[indices[0]]
            return _field(inner, rest, key, place) if rest else inner
    return _ABSENT


def _names(value: Any, outer: str = "") -> list[str]:
    """The dotted names of all that a record holds."""
    if isinstance(value, list) and value:
        return _names(value[0], outer)
    if not isinstance(value, dict):
        return [outer]
    prefix = f"{outer}." if outer else ""
    return [name for key, inner in value.items() for name in _names(inner, f"{prefix}{key}")]


def _is_missing(value: Any) -> bool:
    return value is None or value is _ABSENT or (isinstance(value, float) and math.isnan(value))


def _text(value: Any, source: Source, place: str) -> str:
    if isinstance(value, str):
        return value
    if _is_missing(value):
        return ""
    if isinstance(value, list):
        return "\n".join(_text(part, source, place) for part in value if not _is_missing(part))
    if isinstance(value, bytes):
        try:
            return value.decode(source.encoding).removeprefix("\ufeff")
        except UnicodeError:
            raise StudyError(
                f"`encoding`: the bytes at {place} are not valid {source.encoding}. Name the one "
                "they were saved in, such as `encoding: cp1252`."
            ) from None
    if isinstance(value, dict) and (inner := _names(value, source.text_column)):
        raise StudyError(
            f"`text_column`: {place} holds fields under {source.text_column!r}. Name one, as in "
            f"`text_column: {inner[0]}`. If each is a document, use `documents: item`."
        )
    raise StudyError(
        f"`text_column`: {place} holds a {type(value).__name__}. Name a column of text."
    )


def _texts(value: Any, source: Source, place: str) -> list[str]:
    if source.documents == "item" and isinstance(value, list | dict):
        items = value.values() if isinstance(value, dict) else value
        return [_text(item, source, place) for item in items]
    return [_text(value, source, place)]


def _id(value: Any, wanted: str, place: str) -> str:
    """The same for 7, 7.0 and "7", since formats differ in which they keep."""
    if _is_missing(value) or isinstance(value, list | dict) or not str(value).strip():
        raise StudyError(
            f"`id_column`: {place} has no single id under {wanted!r}. Give every document one."
        )
    text = value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)
    return re.sub(r"^(-?\d+)\.0$", r"\1", text.strip())


def pieces(text: str, most: int | None) -> list[str]:
    return [text[i : i + most] for i in range(0, len(text), most)] if most and text else [text]


def _rows(record: Any, value: Any, source: Source, place: str) -> Iterator[Row]:
    texts, wanted = _texts(value, source, place), source.id_column
    ids = _field(record, wanted, "id_column", place) if wanted else place
    has_one_each = source.documents == "item" and isinstance(ids, list) and len(ids) == len(texts)
    for index, text in enumerate(texts):
        name = place
        if wanted and text.strip():
            if ids is _ABSENT:
                raise no_column("id_column", wanted, _names(record), place)
            name = _id(ids[index] if has_one_each else ids, wanted, place)
        for piece in pieces(text, source.max_characters):
            yield {"id": name, "text": piece, "place": place}


def rows_of(entries: Iterable[Entry], source: Source, where: object) -> Iterator[Row]:
    """A record that lacks the text is an empty document, provided that another one has it."""
    lacking: list[str] = []
    names: dict[str, None] = {}
    is_found, prefix = False, f"{where}:"
    for number, record in entries:
        place = f"{prefix}{number}"
        value = _field(record, source.text_column, "text_column", place)
        if value is _ABSENT and not is_found:
            lacking.append(place)
            names |= dict.fromkeys(_names(record)[:_NAMES_OFFERED])
            if len(lacking) == _RECORDS_TO_TRY:
                break
            continue
        is_found = True
        while lacking:
            yield from _rows({}, None, source, lacking.pop(0))
        yield from _rows(record, value, source, place)
    if lacking:
        raise no_column("text_column", source.text_column, list(names), lacking[0])
