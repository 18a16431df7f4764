"""Opens a study's folder for a config: what an earlier one left there is set aside first."""

import shutil
from contextlib import suppress
from pathlib import Path

from reversal_invariance.errors import StudyError
from reversal_invariance.outputs.copies import KINDS, SHOWN_NAMES, folder_of, views_of
from reversal_invariance.store.files import Record, write_record
from reversal_invariance.store.paths import LAYOUT
from reversal_invariance.store.requests import RunRequest
from reversal_invariance.store.runs import RECORD, run_named_by, windows_digest
from reversal_invariance.study.design import Study
from reversal_invariance.study.earlier import METRICS, clear, is_copy, move, new_earlier_folder
from reversal_invariance.study.outline import outlines_in, path_of

_RESULTS = (
    *("tables", "figures", "latex", "experiments", "incomplete", "checks", "tuning"),
    *("report.html", "answer.txt", "verdicts.html", "config.json"),
    *("provenance.json", "provenance-pretrained.json"),
)
# These only show what the store holds, but in release 0.1.0 they were the work itself.
_DATA = ("corpora", "tokenizers", "windows", "measurements")


def _runs_to_show(study: Study) -> dict[Path, str | None]:
    """For each folder under `runs`, the name of its run, if the store has that."""
    names: dict[Path, str | None] = {}
    digests: dict[str, str | None] = {}

    def digest(run: RunRequest) -> str | None:
        if run.key not in digests:
            digests[run.key] = windows_digest(study.store, run.windows)
        return digests[run.key]

    for cell in study.cells:
        folder = folder_of(study, cell)
        for seed in cell.seeds:
            run = cell.first_pair(seed).run
            names[folder / f"seed{seed}"] = run_named_by(study.store, run, seed, digest(run))
    return names


def _remove_empty_folders(top: Path) -> None:
    for folder in sorted(top.glob("**/"), reverse=True):
        with suppress(OSError):
            folder.rmdir()


def _clear_runs(study: Study, aside: Path) -> None:
    """Weights that are still the right ones stay, since they can be large."""
    root, wanted = Path(study.paths.root), _runs_to_show(study)
    for folder in sorted({file.parent for file in root.glob("runs/**/*") if file.is_file()}):
        if (name := wanted.get(folder)) and is_copy(folder, study.store.runs / name):
            (folder / METRICS).unlink(missing_ok=True)
        else:
            clear(study, folder, aside)
    _remove_empty_folders(root / "runs")


def open_study(study: Study, outline: Record) -> Path | None:
    """Returns the folder to which earlier results were moved, if there were any."""
    root, store, aside = Path(study.paths.root), study.store, new_earlier_folder(study)
    # First, since a job that outlived its workflow writes through its outline's folder.
    for earlier in outlines_in(store):
        earlier.parent.rename(gone := store.outlines / f"{earlier.parent.name}-{aside.name}")
        shutil.rmtree(gone)
    is_former = not store.marker.exists() and not any(root.glob(f"runs/**/{RECORD}"))
    if is_former and (root / "runs").exists():
        move(root / "runs", aside / "runs")
    _clear_runs(study, aside)
    # Runs of release 0.1.0 have no tokenizers but those, so they go aside together.
    only_shown = not is_former and not any(aside.glob(f"runs/**/{METRICS}"))
    for name in _DATA if only_shown else ():
        for file in list(root.glob(f"{name}/**/*")):
            if file.name in SHOWN_NAMES:
                file.unlink()
        _remove_empty_folders(root / name)
    for name in _RESULTS + _DATA:
        if (root / name).exists():
            move(root / name, aside / name)
    write_record(store.marker, {"layout": LAYOUT})
    for kind in KINDS:
        for view in views_of(study, kind):
            # What is missing or damaged is left to the job that needs it.
            with suppress(StudyError, FileNotFoundError):
                view.show()
    write_record(path_of(store, outline), outline)
    return aside if aside.exists() else None
