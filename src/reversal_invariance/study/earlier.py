"""Clears a place under `runs` without losing a run that someone has put there."""

import filecmp
import secrets
import time
from contextlib import suppress
from pathlib import Path

from reversal_invariance.errors import StudyError
from reversal_invariance.store.files import copy
from reversal_invariance.store.runs import StoredRun, storing
from reversal_invariance.study.design import Study

METRICS = "metrics.json"


def new_earlier_folder(study: Study) -> Path:
    """Its name is unique, so that copying another machine's results over these replaces none."""
    return study.paths.earlier / f"{time.strftime('%Y-%m-%d-%H%M%S')}-{secrets.token_hex(2)}"


def move(source: Path, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    source.rename(path)


def _files_in(folder: Path) -> list[Path]:
    return [file for file in folder.glob("[!.]*") if file.is_file()]


def is_copy(folder: Path, stored: Path) -> bool:
    """Whether it holds nothing but files of that stored run, and their scores."""
    names = [file.name for file in _files_in(folder) if file.name != METRICS]
    return filecmp.cmpfiles(folder, stored, names)[0] == names


def clear(study: Study, folder: Path, aside: Path) -> None:
    """A copy is deleted, a whole run goes into the store, and anything else goes `aside`."""
    with suppress(StudyError):
        run = StoredRun(folder, name="")
        if not (stored := study.store.runs / run.name).exists():
            with storing(study.store, run.record) as draft:
                for name in run.record["files"]:
                    copy(run.file(name), draft / name)
        if is_copy(folder, stored):
            for file in _files_in(folder):
                file.unlink()
    for file in _files_in(folder):
        move(file, aside / file.relative_to(study.paths.root))
