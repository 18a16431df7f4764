"""Spells out the defaults that an earlier release gave a config, and writes the result."""

import json
import re
import shutil
import tempfile
from collections.abc import Mapping
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from reversal_invariance.config.as_written import typed
from reversal_invariance.config.files import read_config
from reversal_invariance.config.loading import merged
from reversal_invariance.config.settings import VERSION
from reversal_invariance.errors import StudyError
from reversal_invariance.store.files import Record, atomic

# Of a size that names none, by the config's version.
_RECIPES = {1: "modern", 2: "shift"}
_HEADING = (
    "# Written by `reversal-invariance upgrade`. It spells out the defaults of the release that\n"
    "# ran this study. A key that you remove gets today's default, which may train other runs.\n"
)


def read(path: Path) -> Record:
    """As the workflow reads it."""
    config = read_config(path)
    if not isinstance(config, dict):
        raise StudyError(f"{path} must be a mapping of keys to values, such as `study: mine`.")
    if "__use_yte__" in config:
        raise StudyError(f"{path} is a template. Use --study, which starts from the stored config.")
    return typed(config)


@cache
def _defaults_of(version: int) -> Record:
    return read(Path(__file__).with_name("defaults") / f"version-{version}.yaml")


def spelled_out(given: Mapping[str, Any]) -> Record:
    """A config that means today what `given` meant to releases 0.1.0 and 0.2.0."""
    if (version := given.get("version", 1)) not in list(_RECIPES):
        raise StudyError(f"`version` is {version!r}. It must be 1 or 2.")
    defaults, tokenizer = deepcopy(_defaults_of(int(version))), given.get("tokenizer")
    if isinstance(tokenizer, Mapping) and (tokenizer.get("pretrained") or tokenizer.get("path")):
        defaults["reversal"] = "token"
    whole = merged(defaults, given) | {"version": VERSION}
    if isinstance(whole["statistics"], dict):
        whole["statistics"].pop("rules", None)
    for size in whole["sizes"].values() if isinstance(whole["sizes"], dict) else ():
        if isinstance(size, dict):
            size.setdefault("recipe", _RECIPES[version])
    return whole


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        """Unquoted, `1e-3` could be read as a number, and a line break as a space."""
        is_quoted = re.fullmatch(r"[-+]?[\d.]+[eE][-+]?\d+", text) or not text.isprintable()
        return self.represent_scalar("tag:yaml.org,2002:str", text, '"' if is_quoted else None)


_Dumper.add_representer(str, _Dumper.represent_text)


def text_of(config: Record, path: Path) -> str:
    """For a file of that name. It is refused unless it reads back as the same config."""
    if path.suffix.lower() == ".json":
        text = json.dumps(config, indent=2) + "\n"
    else:
        text = _HEADING + yaml.dump(
            config, Dumper=_Dumper, sort_keys=False, default_flow_style=None, allow_unicode=True
        )
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, path.name).write_text(text, encoding="utf-8")
        if read(Path(scratch, path.name)) != config:
            raise StudyError(f"{path} cannot be written so that it means the same. Simplify it.")
    return text


def write(path: Path, text: str) -> None:
    """A link stays a link, and a file keeps its permissions."""
    with atomic(path.resolve()) as scratch:
        scratch.write_text(text, encoding="utf-8")
        if path.exists():
            shutil.copymode(path, scratch)
