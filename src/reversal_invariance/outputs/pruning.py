"""Finds what the store holds and the config no longer asks for. Only `prune` removes it."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from reversal_invariance.errors import StudyError
from reversal_invariance.measurement.requests import ScoreRequest
from reversal_invariance.outputs.copies import corpora, tokenizers
from reversal_invariance.store.folder import Store
from reversal_invariance.store.request import Item
from reversal_invariance.study.checks import check_budgets
from reversal_invariance.study.design import Study
from reversal_invariance.study.work import in_order, read_for
from reversal_invariance.training.experiments.settings import HYPOTHESES
from reversal_invariance.training.requests import RunRequest, TaskRequest
from reversal_invariance.training.stored import StoredRun


class Unused(NamedTuple):
    path: Path
    size: int
    about: str  # empty for what can be made again without training


def _size(path: Path) -> int:
    return sum(file.stat().st_size for file in path.rglob("*") if file.is_file())


def _wanted(study: Study) -> set[Path]:
    """All that any target of this config reads, the experiments and rate trials included."""
    store = study.store
    if (store.root / TaskRequest.FOLDER).exists():
        for experiment in HYPOTHESES:
            study.experiments.arms(experiment)  # Or a mistake in it would cost all its runs.
    copied = (item for copy in tokenizers(study) + corpora(study) for item in copy.needs)
    wanted = set()
    for request, seed in in_order([*read_for(study.all_entries), *copied], lambda _: False):
        if not (folder := request.folder_in(store, seed)):
            continue
        wanted.add(folder)
        if isinstance(request, RunRequest) and seed is not None:
            ladder = request.ladder_name(str(request.windows_digest(store, seed)), seed)
            wanted |= {store.checkpoints / folder.name, store.shared_checkpoints / ladder}
    return wanted


def _about(store: Store, folder: Path) -> str:
    try:
        record = StoredRun(store, folder).record
    except StudyError:
        return "a damaged run"
    identity = record["identity"]
    settings = (
        identity["architecture"] | {"steps": record["training"]["steps"]} | identity["training"]
    )
    shown = ", ".join(f"{name} {json.dumps(value)}" for name, value in settings.items())
    return (
        f"{identity['kind']}, seed {identity['seed']}, {shown}, windows {identity['windows'][:8]}"
    )


def _below(folder: Path, wanted: set[Path], ancestors: set[Path]) -> Iterator[Path]:
    for child in sorted(path for path in folder.iterdir() if path.is_dir()):
        if child in ancestors:
            yield from _below(child, wanted, ancestors)
        elif child not in wanted:
            yield child


def find_unused(study: Study) -> list[Unused]:
    store, wanted = study.store, _wanted(study)
    kinds = {
        store.checkpoints: "an unfinished run",
        store.shared_checkpoints: "the start of a ladder",
    }
    ancestors = {parent for path in wanted for parent in path.parents} | {store.runs, *kinds}
    ancestors.add(store.drafts)
    found = []
    for path in _below(store.root, wanted, ancestors) if store.root.exists() else ():
        about = _about(store, path) if path.parent == store.runs else kinds.get(path.parent, "")
        found.append(Unused(path, _size(path), about))
    for path in sorted(study.paths.earlier.glob("*/")):
        runs = "with the runs that it had" if (path / "runs").exists() else "tables and figures"
        found.append(Unused(path, _size(path), f"an earlier config's results, {runs}"))
    return found


def needed_first(study: Study) -> list[Item]:
    """Until their windows are cut, it is not known which stored runs the study would use."""
    scored = (entry for entry in study.all_entries if study.store.has(entry.request, entry.seed))
    found = []
    for request, _, seed in (*study.own_scores(), *scored):
        if not isinstance(request, ScoreRequest):
            continue
        if request.run.windows:
            found.append(Item(request.run.windows))
        elif study.store.has(request, seed):
            found.append(Item(TaskRequest(request.run), seed))
    return found


def listing(unused: list[Unused]) -> str:
    if not unused:
        return "Nothing to prune: the config asks for all that is stored."
    lines = [
        f"{entry.size / 1e6:10.2f} MB  {entry.path}: {entry.about}"
        for entry in unused
        if entry.about
    ]
    rest = sum(entry.size for entry in unused if not entry.about)
    lines.append(f"{rest / 1e6:10.2f} MB  text, tokens and measurements of other settings")
    total = sum(entry.size for entry in unused)
    return "\n".join(
        [f"`prune` removes {total / 1e6:.2f} MB that this config does not ask for:", *lines]
    )


def preview(study: Study) -> str:
    uncut = any(not study.store.has(*windows) for windows in needed_first(study))
    doubt = "\nSome windows are yet to be cut. A listed run that turns out to match them stays."
    return listing(find_unused(study)) + (doubt if uncut else "")


def prune(study: Study) -> None:
    """Say what the config does not ask for, and then remove it."""
    check_budgets(study)
    unused = find_unused(study)
    print(listing(unused), flush=True)
    for entry in unused:
        shutil.rmtree(entry.path)
