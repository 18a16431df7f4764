"""Lays a user's config over the default and checks it against the schema."""

import difflib
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jsonschema
import yaml

from reversal_invariance.errors import StudyError

Config = dict[str, Any]

# The stock rules let 2.0 pass for a whole number, and .nan for a number within any bounds.
_Validator = jsonschema.validators.extend(
    jsonschema.Draft202012Validator,
    type_checker=jsonschema.Draft202012Validator.TYPE_CHECKER.redefine_many(
        {
            "integer": lambda _, value: type(value) is int,
            "number": lambda _, value: type(value) in (int, float) and math.isfinite(value),
        }
    ),
)


def _merged(default: Mapping[str, Any], given: Mapping[str, Any]) -> Config:
    """Mappings merge key by key. Lists and plain values replace."""
    result = dict(default)
    for key, value in given.items():
        if isinstance(value, Mapping):
            below = default.get(key)
            value = _merged(below if isinstance(below, Mapping) else {}, value)
        elif isinstance(value, list):
            value = [_merged({}, item) if isinstance(item, Mapping) else item for item in value]
        result[key] = value
    return result


def _explain(error: jsonschema.ValidationError) -> str:
    key = error.json_path.removeprefix("$").removeprefix(".")
    rules: Any = error.schema
    given: Any = error.instance
    prefix = f"{key}." if key else ""
    if error.validator == "additionalProperties":
        known = list(rules["properties"])
        unknown = str(next(name for name in given if name not in known))
        close = difflib.get_close_matches(unknown.lower(), known, n=1)
        remedy = f"Did you mean `{close[0]}`?" if close else f"Use one of: {', '.join(known)}."
        return f"`{prefix}{unknown}` is not a known key. {remedy}"
    if error.validator == "required":
        missing = next(name for name in rules["required"] if name not in given)
        return f"`{prefix}{missing}` is missing. Add it."
    if "enum" in rules:
        wanted = f"one of: {', '.join(map(str, rules['enum']))}"
    else:
        wanted = rules.get("description", "a mapping of keys to values")
    return f"`{key}` is {given!r}. It must be {wanted}."


def resolve(given: Mapping[str, Any], folder: Path) -> Config:
    """The whole config, from the user's keys and the `config.yaml` in `folder`."""
    default, schema = (
        yaml.safe_load((folder / name).read_bytes()) for name in ("config.yaml", "schema.yaml")
    )
    config = _merged(default, given)
    for error in _Validator(schema).iter_errors(config):
        raise StudyError(_explain(error))
    return config
