"""Axes: finds the setting that a dotted key names, and gives a config another value for it."""

import json
from collections.abc import Iterator
from dataclasses import is_dataclass, replace
from typing import Any

from reversal_invariance.config.loading import checked, plain, remedy_for, schema_at
from reversal_invariance.config.settings import Axes, Config
from reversal_invariance.errors import StudyError
from reversal_invariance.settings import setting_of
from reversal_invariance.store.files import Record

# The axes that have a key of their own in a grid, and the settings that they stand for.
_NAMED = {
    "steps": "training.steps",
    "vocab_sizes": "tokenizer.vocab_size",
    "segmentations": "tokenizer.segmentation",
}
COLUMNS = {key: key.partition(".")[2] for key in _NAMED.values()}

Place = tuple[str | int, ...]


def _children(value: Any, place: Place) -> dict[str, str | int]:
    """How the config spells each step down from `value`. A corpus goes by its name."""
    if isinstance(value, list):
        return {entry.name: index for index, entry in enumerate(value) if hasattr(entry, "name")}
    if value is None:
        return {}
    return {name: name for name in schema_at(place).get("properties") or _keys(value)}


def _keys(value: Any) -> list[str]:
    return list(value) if isinstance(value, dict) else []


def _child(value: Any, step: str | int) -> Any:
    if is_dataclass(value):
        return getattr(value, str(step))
    return value.get(step) if isinstance(value, dict) else value[step]


def locate(config: Config, key: str) -> Place:
    """Where a setting is in the config. Refuses one that cannot be an axis, and says why."""
    place: Place = ()
    value: Any = config
    rest, setting = key, None
    while rest:
        children = _children(value, place)
        # The name of a size or corpus may itself hold dots.
        names = [name for name in children if f"{rest}.".startswith(f"{name}.")]
        if not names:
            remedy = remedy_for(rest.partition(".")[0], list(children)) if children else ""
            raise StudyError(f"`{key}` is not a known key. {remedy}".strip())
        name = max(names, key=len)
        setting = setting_of(value, name) if is_dataclass(value) else None
        if setting and setting.no_axis:
            raise StudyError(f"`{key}` cannot be swept: it {setting.no_axis}.")
        place, rest = (*place, children[name]), rest[len(name) + 1 :]
        value = _child(value, children[name])
    if key in ("corpora", "sizes") or not place or (is_dataclass(value) and not setting):
        raise StudyError(f"`{key}` cannot be swept: it is a section. Name one of its keys.")
    return place


def value_at(config: Config, place: Place) -> Any:
    value: Any = config
    for step in place:
        value = _child(value, step)
    return value


def _with(whole: Any, place: Place, value: Any) -> Any:
    if not place:
        return value
    step, part = place[0], _with(_child(whole, place[0]), place[1:], value)
    if is_dataclass(whole) and not isinstance(whole, type):
        return replace(whole, **{str(step): part})
    changed = whole.copy()
    changed[step] = part
    return changed


def with_values(config: Config, values: dict[Place, Any]) -> Config:
    for place, value in values.items():
        config = _with(config, place, value)
    return config


def _checked_values(config: Config, resolved: Record, key: str, values: list[Any]) -> Iterator[Any]:
    """Each value passes the checks that it would in the setting's own place."""
    place = locate(config, key)
    section = {place[0]: resolved[str(place[0])]}
    for value in values:
        yield value_at(checked(_with(section, place, value)), place)


def axes_of(config: Config, resolved: Record, grid: Axes, where: str) -> dict[str, list[Any]]:
    """The values of each setting that a grid or sweep names, beyond its five lists."""
    axes = {key: getattr(grid, name) for name, key in _NAMED.items() if getattr(grid, name)}
    for key, values in grid.settings.items():
        if key in axes:
            raise StudyError(f"`{where}` names the axis `{key}` twice. Remove it from `settings`.")
        try:
            axes[key] = list(_checked_values(config, resolved, key, values))
        except StudyError as error:
            raise StudyError(f"`{where}.settings`: {error}") from None
        if len(set(map(repr, axes[key]))) < len(values):
            raise StudyError(f"`{where}.settings`: `{key}` repeats a value. Remove it.")
    return axes


def as_label(value: Any) -> Any:
    """A setting's value as one cell of a table, which no spreadsheet takes for a formula."""
    value = plain(value)
    if isinstance(value, dict):
        return " ".join(f"{name}={as_label(part)}" for name, part in value.items())
    is_risky = isinstance(value, str) and value[0] in '=+-@\t\r"'
    return json.dumps(value) if is_risky or isinstance(value, list) else value
