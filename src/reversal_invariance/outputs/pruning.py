"""Finds what the store holds and the config no longer asks for. Only `prune` removes it."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from reversal_invariance.errors import StudyError
from reversal_invariance.store.digest import key_of
from reversal_invariance.store.requests import RunRequest, ScoreRequest, WindowsRequest
from reversal_invariance.store.runs import StoredRun, run_named_by, windows_digest
from reversal_invariance.study.design import Study
from reversal_invariance.training.experiments.settings import HYPOTHESES


class Unused(NamedTuple):
    path: Path
    size: int
    about: str  # empty for what can be made again without training


def _size(path: Path) -> int:
    return sum(file.stat().st_size for file in path.rglob("*") if file.is_file())


def _wanted(study: Study) -> set[Path]:
    """All that any target of this config reads, the experiments and rate trials included."""
    store, wanted = study.store, set()
    if any(Path(store.root).glob(f"{RunRequest.FOLDER}/task/*")):
        for experiment in HYPOTHESES:
            study.experiments.arms(experiment)  # Or a mistake in it would cost all its runs.
    for request in study.requests.values():
        if not isinstance(request, RunRequest | ScoreRequest):
            wanted.add(store.file(request).parent)
    for request, _, seed in study.all_entries:
        if isinstance(request, ScoreRequest) and seed is not None:
            run, windows = request.run, windows_digest(store, request.run.windows)
            wanted |= {
                Path(store.rows(request, seed)).parent,
                Path(store.receipt(run, seed)).parent,
            }
            name = (
                key_of(run.identity(windows, seed))
                if windows
                else run_named_by(store, run, seed, None)
            )
            wanted |= {store.runs / name, store.checkpoints / name} if name else set()
            if windows and run.ladder:
                wanted.add(store.trunks / run.trunk_name(windows, seed))
    return wanted


def _about(folder: Path) -> str:
    try:
        record = StoredRun(folder).record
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


def find_unused(study: Study, earlier: list[str]) -> list[Unused]:
    store, wanted = study.store, _wanted(study) | {study.store.outlines}
    kinds = {store.checkpoints: "an unfinished run", store.trunks: "the trunk of a ladder"}
    ancestors = {parent for path in wanted for parent in path.parents} | {store.runs, *kinds}
    found = []
    for path in _below(Path(store.root), wanted, ancestors) if Path(store.root).exists() else ():
        about = _about(path) if path.parent == store.runs else kinds.get(path.parent, "")
        found.append(Unused(path, _size(path), about))
    for path in map(Path, earlier):
        runs = "with the runs that it had" if (path / "runs").exists() else "tables and figures"
        found.append(Unused(path, _size(path), f"an earlier config's results, {runs}"))
    return found


def windows_of(study: Study) -> list[WindowsRequest]:
    """Until these are cut, it is not known which stored runs the study would use."""
    runs = (
        entry.request.run for entry in study.own_scores() if isinstance(entry.request, ScoreRequest)
    )
    return list({run.windows.key: run.windows for run in runs if run.windows}.values())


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


def preview(study: Study, earlier: list[str]) -> str:
    uncut = any(windows_digest(study.store, windows) is None for windows in windows_of(study))
    doubt = "\nSome windows are yet to be cut. A listed run that turns out to match them stays."
    return listing(find_unused(study, earlier)) + (doubt if uncut else "")
