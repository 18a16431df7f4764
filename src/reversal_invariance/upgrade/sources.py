"""Finds the config that an earlier release ran, and the file that is to hold it from now on."""

import re
from contextlib import suppress
from functools import reduce
from itertools import count
from pathlib import Path
from typing import NamedTuple

from reversal_invariance import SNAKEFILE
from reversal_invariance.config.loading import merged
from reversal_invariance.config.settings import Config
from reversal_invariance.errors import StudyError
from reversal_invariance.settings import NAME, NAME_WANTED
from reversal_invariance.store.files import Record, read_record
from reversal_invariance.store.folder import Store
from reversal_invariance.study.layout import Layout
from reversal_invariance.upgrade import configs
from reversal_invariance.upgrade.detection import is_earlier_config
from reversal_invariance.upgrade.runs import job_files

_PRESETS = (
    *("arrows-of-time", "axes", "config", "explain", "families", "gpu", "headline", "map"),
    *("map-gpu", "objectives", "reasoning-order", "reversal-curse", "smoke", "starter"),
)


class Source(NamedTuple):
    given: Record
    name: str  # of its study, which the command line may have set
    file: Path | None  # the user's own, to rewrite. Without one, a new file is written.


def _is_preset(file: Path) -> bool:
    """It has changed with the release, so it no longer tells what was run."""
    folder = Path(SNAKEFILE).resolve().with_name("config")
    return file.resolve() in [folder / f"{name}.yaml" for name in _PRESETS]


def _stored_config(paths: Layout) -> Record | None:
    """A study of release 0.2.0 that did not finish has it only in its store."""
    if Path(paths.config).exists():
        return configs.read(Path(paths.config))
    outlines = sorted(Store(paths.root).root.glob("outlines/*/outline.json"))
    return read_record(outlines[0])["config"] if outlines else None


def find_source(files: list[Path], study: str | None) -> Source:
    """Several files are laid over each other, as Snakemake does."""
    for file in (file for file in files if not file.is_file()):
        raise StudyError(f"There is no file {file}. Without a config, use --study NAME.")
    given: Record = reduce(merged, map(configs.read, files), {})
    name = given.get("study", Config.study) if study is None else study
    if not (isinstance(name, str) and re.fullmatch(NAME, name)) or name == "published":
        raise StudyError(f"`study` is {name!r}. It must be {NAME_WANTED}, other than `published`.")
    paths = Layout(f"results/{name}")
    has_preset = any(map(_is_preset, files)) and not is_earlier_config(given)
    if files and not has_preset:
        # A run moves the stored config aside, and each of several files may serve other studies.
        is_own = len(files) == 1 and files[0].resolve() != Path(paths.config).resolve()
        return Source(given, name, files[0] if is_own else None)
    if stored := _stored_config(paths):
        return Source(stored, name, None)
    # Release 0.2.0 took version 2 for its presets, and where it was told nothing at all.
    has_store = Store(paths.root).root.exists() or paths.parts.exists()
    if has_store and not job_files(Path(paths.root)) and (has_preset or name == Config.study):
        return Source(given | {"version": 2}, name, None)
    return Source({key: value for key, value in given.items() if key != "version"}, name, None)


def new_file_for(config: Record) -> Path:
    """Named after its study, unless another config has that name."""
    for number in count(1):
        path = Path(f"{config['study']}{f'-{number}' if number > 1 else ''}.yaml")
        with suppress(StudyError):
            if not path.exists() or configs.spelled_out(configs.read(path)) == config:
                break
    return path
