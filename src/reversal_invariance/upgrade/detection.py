"""Tells a config or a study's folder from an earlier release. It changes nothing."""

import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from reversal_invariance.config.settings import Config
from reversal_invariance.errors import UpgradeNeededError
from reversal_invariance.settings import NAME
from reversal_invariance.store.folder import Store
from reversal_invariance.study.layout import Layout
from reversal_invariance.study.merging import open_part

_WORK = ("corpora", "runs", "experiments")


def is_earlier_config(given: Mapping[str, Any]) -> bool:
    statistics = given.get("statistics")
    has_rules = isinstance(statistics, Mapping) and "rules" in statistics
    return given.get("version") == 1 or has_rules


def earlier_parts(paths: Layout) -> list[Path]:
    found = []
    for path in paths.part_files():
        with open_part(path) as (_, header):
            found += [] if "layout" in header else [path]
    return found


def is_earlier_study(paths: Layout) -> bool:
    store = Store(paths.root)
    try:
        store.check_layout()
    except UpgradeNeededError:
        return True
    is_current = store.marker.exists() or paths.jobs.exists()
    has_work = any(Path(paths.root, name).exists() for name in _WORK)
    return (has_work and not is_current) or bool(earlier_parts(paths))


def refuse_earlier(given: Mapping[str, Any], configfiles: Sequence[Path]) -> None:
    """`given` is the config as its user wrote it, and the first file is the one to upgrade."""
    name = given.get("study", Config.study)
    is_named = isinstance(name, str) and re.fullmatch(NAME, name) and name != "published"
    options = ["--configfile", str(configfiles[0])] if configfiles else ["--study", str(name)]
    if is_earlier_config(given):
        raise UpgradeNeededError("The config", shlex.join(options))
    if is_named and is_earlier_study(paths := Layout(f"results/{name}")):
        raise UpgradeNeededError(paths.root, shlex.join(options))
