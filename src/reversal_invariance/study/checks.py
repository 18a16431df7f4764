"""What can be told from the store before any job runs."""

from reversal_invariance.columns import CELL
from reversal_invariance.errors import StudyError
from reversal_invariance.measurement.requests import ScoreRequest
from reversal_invariance.store.digest import key_of
from reversal_invariance.study.design import Study
from reversal_invariance.study.grid import Cell


def check_budgets(study: Study) -> None:
    """Refuses too many epochs at once, for runs yet to be trained on windows that are cut."""
    store, counts = study.store, {}
    for request, _, seed in study.own_scores():
        assert isinstance(request, ScoreRequest)
        run = request.run
        # On a task, the steps depend on the objective's class, which only its job loads.
        if run.task or not run.windows or not store.has(run.windows):
            continue
        if not (store.has(request, seed) or store.has(run, seed)):
            if run.windows.key not in counts:
                counts[run.windows.key] = store.manifest(run.windows)["windows"]["train"]
            run.training.check_epochs(counts[run.windows.key])


def check_distinct(study: Study) -> None:
    """Refuses values of an axis that turn out to give the same windows, once those are cut."""
    seen: dict[str, Cell] = {}
    for cell in study.cells if study.grid.places else ():
        assert cell.run.windows
        if not study.store.has(cell.run.windows):
            continue
        cut, names = study.store.manifest(cell.run.windows), [cell.labels[key] for key in CELL]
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
