"""What can be told from the store before any job runs."""

from functools import cache
from pathlib import Path

from reversal_invariance.columns import CELL
from reversal_invariance.errors import StudyError
from reversal_invariance.store.digest import key_of
from reversal_invariance.store.files import read_record
from reversal_invariance.store.requests import MANIFEST, RunRequest, ScoreRequest
from reversal_invariance.store.runs import run_named_by, windows_digest
from reversal_invariance.study.design import Study
from reversal_invariance.study.grid import Cell


def check_budgets(study: Study) -> None:
    """Refuses too many epochs at once, for runs yet to be trained on windows that are cut."""
    store, counts = study.store, {}
    for request, _, seed in study.own_scores():
        assert isinstance(request, ScoreRequest) and seed is not None
        run = request.run
        # On a task, the steps depend on the objective's class, which only its job loads.
        if run.task or not run.windows or Path(store.receipt(run, seed)).exists():
            continue
        if (manifest := store.file(run.windows, MANIFEST)) not in counts:
            counts[manifest] = manifest.exists() and read_record(manifest)["windows"]["train"]
        if counts[manifest] and not Path(store.rows(request, seed)).exists():
            run.training.check_epochs(counts[manifest])


def check_distinct(study: Study) -> None:
    """Refuses values of an axis that turn out to give the same windows, once those are cut."""
    seen: dict[str, Cell] = {}
    for cell in study.cells if study.grid.places else ():
        assert cell.run.windows
        if not (path := study.store.file(cell.run.windows, MANIFEST)).exists():
            continue
        cut, names = read_record(path), [cell.labels[key] for key in CELL]
        first = seen.setdefault(
            key_of([names, cell.run.identity(cut["digest"], 0), cut["files"]]), cell
        )
        if first is not cell:
            pairs = ((key, first.labels[key], value) for key, value in cell.labels.items())
            values = ", ".join(f"`{key}` at {a} and {b}" for key, a, b in pairs if a != b)
            raise StudyError(
                f"On {names[0]}, {values} give the same windows, and so the same runs, which a "
                "table would count twice. Remove one of the values. No run is lost."
            )


class Receipts:
    """Tells which receipts name a run that is gone, or that was trained on other windows."""

    def __init__(self, study: Study) -> None:
        self._store = study.store
        self._windows = cache(lambda key: windows_digest(study.store, study.request(key)))
        self._known: dict[str, bool] = {}

    def is_void(self, run: RunRequest, seed: int) -> bool:
        path = self._store.receipt(run, seed)
        if path not in self._known:
            windows = self._windows(run.windows.key) if run.windows else None
            exists = Path(path).exists()
            self._known[path] = exists and not run_named_by(self._store, run, seed, windows)
        return self._known[path]
