"""Reads a config as the user wrote it, leaving each unquoted value's type open.

Snakemake has read it already, as YAML 1.1. There the last of two equal keys wins, `1e-3` is text,
and `no` is false. This imports nothing heavy, so a file can be refused before Snakemake starts.
"""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from reversal_invariance.config.limits import MAX_BYTES, TOO_DEEP, check_extent
from reversal_invariance.errors import StudyError

_MERGE, _NULL = "tag:yaml.org,2002:merge", "tag:yaml.org,2002:null"


class Unquoted(str):
    """Text, a number or a truth value: its key decides."""


def _check_keys(keys: Iterable[tuple[Any, str]]) -> None:
    seen = set()
    for key, where in keys:
        if key in seen:
            raise StudyError(f"`{key}` is given twice{where}. Merge the two, or remove one.")
        seen.add(key)


class _Loader(yaml.SafeLoader):
    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        tag = super().resolve(kind, value, implicit)
        is_open = kind is yaml.ScalarNode and implicit[0] and tag not in (_MERGE, _NULL)
        return "!unquoted" if is_open else tag

    def compose_mapping_node(self, anchor: Any) -> Any:
        node = super().compose_mapping_node(anchor)
        keys = (k for k, _ in node.value if isinstance(k, yaml.ScalarNode) and k.tag != _MERGE)
        _check_keys((key.value, f", again on line {key.start_mark.line + 1}") for key in keys)
        return node


_Loader.add_constructor("!unquoted", lambda _, node: Unquoted(node.value))


def _json_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    _check_keys((key, "") for key, _ in pairs)
    return dict(pairs)


def _parse(data: bytes) -> Any:
    try:
        return json.loads(data, object_pairs_hook=_json_object)
    except ValueError:
        return yaml.load(data, _Loader)


def read_config(path: Path) -> Any:
    if path.stat().st_size > MAX_BYTES:
        raise StudyError(f"{path} is over the limit of {MAX_BYTES:,} bytes. Shorten its lists.")
    try:
        check_extent(config := _parse(path.read_bytes()))
    except RecursionError:
        raise StudyError(f"{path} {TOO_DEEP}") from None
    except (yaml.YAMLError, StudyError) as error:
        raise StudyError(f"{path}: {' '.join(str(error).split())}") from None
    return config
