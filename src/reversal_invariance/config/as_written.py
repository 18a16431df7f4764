"""The config of a command line, with each unquoted value read as the type that its key takes."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from reversal_invariance.config.files import Unquoted, read_config
from reversal_invariance.config.limits import check_extent
from reversal_invariance.config.loading import merged, schema, schema_below
from reversal_invariance.store.files import Record

_EXPONENT = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+")
_TAGS = ("tag:yaml.org,2002:int", "tag:yaml.org,2002:float", "tag:yaml.org,2002:bool")


def _scalar(text: str, wanted: str | None) -> Any:
    if wanted == "string":
        return text
    if _EXPONENT.fullmatch(text):
        number = float(text)
        return int(number) if wanted == "integer" and number.is_integer() else number
    is_typed = yaml.resolver.Resolver().resolve(yaml.ScalarNode, text, (True, False)) in _TAGS
    return yaml.safe_load(text) if is_typed else text


def _typed(value: Any, node: Record) -> Any:
    if isinstance(value, Mapping):
        return {str(k): _typed(part, schema_below(node, k)) for k, part in value.items()}
    if isinstance(value, list):
        inner = schema_below(node, 0)
        return [_typed(part, inner) for part in value]
    return _scalar(str(value), node.get("type")) if isinstance(value, Unquoted) else value


def typed(config: Record) -> Record:
    return dict(_typed(config, schema()))


def _unquoted(value: Any) -> Any:
    """Snakemake makes text of all that is nested in `--config`, quoted or not."""
    if isinstance(value, Mapping):
        return {key: _unquoted(part) for key, part in value.items()}
    if isinstance(value, list):
        return list(map(_unquoted, value))
    if isinstance(value, str):
        return None if value == "null" else Unquoted(value)
    return value


def as_written(config: Record, settings: Any) -> Record:
    """`settings` are Snakemake's: its `configfiles`, `config`, and their `overwrite_config`.

    A config that another Snakefile hands over, or that a pipe or a template gave, stays as it is.
    """
    check_extent(config)
    files: Sequence[Path] = settings.configfiles
    if config != settings.overwrite_config or not all(file.is_file() for file in files):
        return config
    found: Record = {}
    for part in [*map(read_config, files), _unquoted(settings.config or {})]:
        found = merged(found, part)
    return config if "__use_yte__" in found else typed(found)
