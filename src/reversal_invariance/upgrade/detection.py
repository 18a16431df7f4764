"""Tells a config or a study's folder from an earlier release. It changes nothing."""

import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from reversal_invariance.config.files import read_config
from reversal_invariance.config.settings import Config
from reversal_invariance.errors import UpgradeNeededError
from reversal_invariance.settings import NAME
from reversal_invariance.store.folder import Store
from reversal_invariance.study.layout import Layout
from reversal_invariance.study.merging import open_part

_WORK = ("corpora", "runs", "experiments")
# Only the store of release 0.2.0 has these. A copy can bring them in and leave the marker as it is.
FORMER_FOLDERS = ("trunks", "receipts", "outlines")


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


def is_earlier_store(paths: Layout) -> bool:
    """Release 0.1.0 had no store, and kept its work at the paths that now hold copies."""
    store = Store(paths.root)
    try:
        store.check_layout()
    except UpgradeNeededError:
        return True
    if store.marker.exists() or paths.jobs.exists():
        return any((store.root / name).exists() for name in FORMER_FOLDERS)
    return any(Path(paths.root, name).exists() for name in _WORK)


def is_earlier_study(paths: Layout) -> bool:
    return is_earlier_store(paths) or bool(earlier_parts(paths))


def _options(name: object, configfiles: Sequence[Path]) -> str:
    """`--study` is needed where no file gives that name."""
    options = ["--configfile", *map(str, configfiles)] if configfiles else []
    in_files = Config.study if configfiles else None
    for config in (read_config(file) for file in configfiles if file.is_file()):
        in_files = config.get("study", in_files) if isinstance(config, Mapping) else in_files
    return shlex.join(options + ([] if in_files == name else ["--study", str(name)]))


def refuse_earlier(given: Mapping[str, Any], configfiles: Sequence[Path]) -> None:
    """`given` is the config as its user wrote it, in those files and on the command line."""
    name = given.get("study", Config.study)
    is_named = isinstance(name, str) and re.fullmatch(NAME, name) and name != "published"
    if is_earlier_config(given):
        raise UpgradeNeededError("The config", _options(name, configfiles))
    if is_named and is_earlier_study(paths := Layout(f"results/{name}")):
        raise UpgradeNeededError(paths.root, _options(name, configfiles))
