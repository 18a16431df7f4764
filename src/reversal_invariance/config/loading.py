"""Lays a user's config over the defaults, and checks it against the declarations."""

import dataclasses
import difflib
import reprlib
from collections.abc import Mapping, Sequence
from functools import cache, reduce
from typing import Any

from pydantic import TypeAdapter, ValidationError

from reversal_invariance.config.settings import Config
from reversal_invariance.errors import StudyError
from reversal_invariance.models.settings import Size
from reversal_invariance.settings import NAME_WANTED, changed
from reversal_invariance.store.files import Record

_MAPPING = "a mapping of keys to values"


def plain(value: Any) -> Any:
    """As a user would write it: an entry names only what differs from the defaults."""
    if dataclasses.is_dataclass(value):
        value = changed(value)
    if isinstance(value, dict):
        return {name: plain(part) for name, part in value.items()}
    return [plain(part) for part in value] if isinstance(value, list) else value


def _defaults_of(section: Any) -> Record:
    found = {}
    for field in dataclasses.fields(section):
        value = getattr(section, field.name)
        if dataclasses.is_dataclass(value):
            found[field.name] = _defaults_of(value)
        elif value not in (None, [], {}):
            found[field.name] = plain(value)
    return found


def defaults() -> Record:
    """Every key that has a default."""
    return _defaults_of(Config())


def merged(default: Mapping[str, Any], given: Mapping[str, Any]) -> Record:
    """Mappings merge key by key. Lists and plain values replace."""
    result = dict(default)
    for key, value in given.items():
        if isinstance(value, Mapping):
            below = default.get(key)
            value = merged(below if isinstance(below, Mapping) else {}, value)
        elif isinstance(value, list):
            value = [merged({}, item) if isinstance(item, Mapping) else item for item in value]
        result[key] = value
    return result


@cache
def _adapter() -> TypeAdapter[Config]:
    return TypeAdapter(Config)


@cache
def schema() -> Record:
    return _adapter().json_schema()


def opened(node: Record) -> Record:
    """A part of the schema, with its reference followed, and without the choice of null."""
    if "anyOf" in node:
        return opened(node["anyOf"][0]) | {k: v for k, v in node.items() if k != "anyOf"}
    if "$ref" in node:
        target = schema()["$defs"][node["$ref"].rpartition("/")[2]]
        return dict(target) | {k: v for k, v in node.items() if k != "$ref"}
    return node


def schema_below(node: Record, step: str | int) -> Record:
    """Empty where any value may stand, and for a key that is not known."""
    if "properties" in node:
        entry = node["properties"].get(step)
    else:
        by_pattern = node.get("patternProperties", {}).values()
        entry = node.get("items") or next(iter(by_pattern), node.get("additionalProperties"))
    return opened(entry) if isinstance(entry, dict) else {}


def schema_at(place: Sequence[str | int]) -> Record:
    return {"x-wanted": NAME_WANTED} if "[key]" in place else reduce(schema_below, place, schema())


def dotted(place: Sequence[str | int]) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in place)
    return "".join(steps).removeprefix(".").removesuffix(".[key]")


def remedy_for(unknown: str, known: Sequence[str]) -> str:
    close = difflib.get_close_matches(unknown.lower(), known, n=1)
    return f"Did you mean `{close[0]}`?" if close else f"Use one of: {', '.join(known)}."


def _explain(error: Any) -> str:
    place = error["loc"]
    if error["type"] in ("unexpected_keyword_argument", "extra_forbidden", "invalid_key"):
        known = list(schema_at(place[:-1])["properties"])
        key = dotted([*place[:-1], str(place[-1])])
        return f"`{key}` is not a known key. {remedy_for(str(place[-1]), known)}"
    if error["type"] == "missing":
        return f"`{dotted(place)}` is missing. Add it."
    wanted = schema_at(place).get("x-wanted", _MAPPING)
    shortened = reprlib.Repr()
    shortened.maxstring = 100
    return f"`{dotted(place)}` is {shortened.repr(error['input'])}. It must be {wanted}."


def resolve(given: Mapping[str, Any]) -> Record:
    """The whole config as plain data. Each size names its recipe, since that decides its runs."""
    tokenizer = given.get("tokenizer")
    is_external = isinstance(tokenizer, Mapping) and any(map(tokenizer.get, ("pretrained", "path")))
    whole = merged(defaults() | ({"reversal": "token"} if is_external else {}), given)
    for size in whole["sizes"].values() if isinstance(whole["sizes"], Mapping) else ():
        if isinstance(size, dict):
            size.setdefault("recipe", Size.recipe)
    return whole


def checked(resolved: Mapping[str, Any]) -> Config:
    try:
        return _adapter().validate_python(resolved)
    except ValidationError as problems:
        # A misspelt key also leaves the right one missing, and is the better thing to name.
        first = min(problems.errors(), key=lambda error: error["type"] == "missing")
        raise StudyError(_explain(first)) from None
