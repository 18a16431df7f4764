"""Opens a study's folder for a config: what an earlier one left there is set aside first."""

import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from reversal_invariance.errors import StudyError
from reversal_invariance.store.files import Record, read_record, write_record
from reversal_invariance.study.design import Study
from reversal_invariance.study.layout import Layout
from reversal_invariance.study.snapshot import name_of, snapshot_of

_RESULTS = (
    *("tables", "figures", "latex", "experiments", "incomplete"),
    *("corpora", "tokenizers", "windows", "measurements", "runs"),
    *("report.html", "answer.txt", "config.json", "provenance.json", "provenance-pretrained.json"),
)
_MOST_KEYS = 3


def _differing(old: Any, new: Any, key: str = "") -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old | new:
            yield from _differing(old.get(name), new.get(name), f"{key}.{name}".lstrip("."))
    elif old != new:
        yield f"`{key}`"


def _reason(old: Record, new: Record) -> str:
    if keys := list(_differing(old["config"], new["config"])):
        more = " and more" if len(keys) > _MOST_KEYS else ""
        return f"the config has changed in {', '.join(keys[:_MOST_KEYS])}{more}"
    if old["fingerprints"] != new["fingerprints"]:
        return "your text, code or model files have changed"
    if old["code"] != new["code"]:
        return "this project's own code has changed"
    return "the config lists its keys in another order"


def set_aside(root: Path, names: tuple[str, ...] = _RESULTS) -> Path | None:
    """Returns the folder that they went to, if there were any."""
    # Its name is unique, so that copying another machine's results over these replaces none.
    name = f"{time.strftime('%Y-%m-%d-%H%M%S')}-{secrets.token_hex(2)}"
    aside = Layout(str(root)).earlier / name
    for path in (root / name for name in names):
        # Snakemake leaves the folders of outputs that it has removed.
        if path.is_file() or any(file.is_file() for file in path.rglob("*")):
            aside.mkdir(parents=True, exist_ok=True)
            path.rename(aside / path.name)
    return aside if aside.exists() else None


def check_dates(study: Study, now: Path) -> None:
    """Snakemake takes a result that is newer than the file `now` to be current."""
    latest = now.stat().st_mtime
    for path in (Path(study.paths.root, name) for name in (*_RESULTS, "parts")):
        for file in [path] if path.is_file() else path.rglob("*"):
            if file.is_file() and file.stat().st_mtime > latest:
                raise StudyError(
                    f"{file} is dated in the future, so it would pass for a result of this config. "
                    f"Mend the dates with: find {study.paths.root} -exec touch {{}} +"
                )


def open_study(study: Study) -> None:
    snapshot, reason = snapshot_of(study), "they may be from another config or release"
    # First, since a job that outlived its workflow writes through its snapshot's folder.
    for earlier in study.paths.snapshots():
        with suppress(StudyError, KeyError):
            reason = _reason(read_record(earlier), snapshot)
        gone = earlier.parent.rename(earlier.parent.with_name(f".{secrets.token_hex(4)}"))
        shutil.rmtree(gone)
    if aside := set_aside(Path(study.paths.root)):
        print(f"Earlier results were moved to {aside}, since {reason}.")
    write_record(Path(study.paths.snapshot(name_of(snapshot))), snapshot)
