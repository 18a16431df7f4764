"""Spells `training.steps=20` as `training={steps: 20}`, which Snakemake's --config takes."""

from typing import Any

import yaml

from reversal_invariance.config.limits import check_extent
from reversal_invariance.config.loading import remedy_for, schema, schema_below
from reversal_invariance.errors import StudyError


def _place_of(key: str) -> list[str]:
    """The steps from the top of a config to that key."""
    place: list[str] = []
    node, rest = schema(), key
    while True:
        name, dot, rest = rest.partition(".")
        name, bracket, _ = name.partition("[")
        if not name:
            raise StudyError(f"--config: `{key}` is not a key. Write one such as training.steps.")
        place.append(name)
        here, known = ".".join(place), list(node.get("properties", ()))
        if known and name not in known:
            raise StudyError(f"--config: `{here}` is not a known key. {remedy_for(name, known)}")
        node = schema_below(node, name)
        if not (dot or bracket):
            return place
        if node.get("type") == "array":
            raise StudyError(
                f"--config cannot set `{key}`, since `{here}` is a list, which is only ever "
                f'replaced whole. Give "{here}=[...]", or edit the config file.'
            )
        if bracket or node.get("type") not in (None, "object"):
            raise StudyError(f"--config cannot set `{key}`. Set `{here}` itself.")
        # The keys of `settings` are dotted keys themselves.
        if known and name == "settings" and rest:
            return [*place, rest]


def _value_of(key: str, text: str) -> Any:
    """All that is in it stays text, as Snakemake would make it. as_written.py gives it its type."""
    try:
        value = yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        if text.lstrip().startswith(("[", "{")):
            raise StudyError(
                f"--config: the value of `{key}` is not YAML: {text[:100]}. If it has spaces, "
                "put the whole entry in quotes."
            ) from None
        return text
    check_extent(value)
    return "null" if value is None else value


def nested_entry(entry: str) -> str:
    key, equals, text = entry.partition("=")
    if not equals:
        raise StudyError(
            f"--config takes entries such as training.steps=20, and {entry!r} is not one. Put a "
            "target before --config, and an entry that has spaces in quotes."
        )
    top, *below = _place_of(key)
    if not below:
        return entry
    value = _value_of(key, text)
    for name in reversed(below):
        value = {name: value}
    return f"{top}={yaml.safe_dump(value, default_flow_style=True, sort_keys=False).strip()}"
