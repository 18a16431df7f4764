"""The published study, whose files git tracks."""

import shutil
from pathlib import Path

from reversal_invariance.study.design import Study
from reversal_invariance.study.layout import Layout

PUBLISHED = Layout("results/published")
_PARTS = ("tables", "latex", "figures")


def files_of(study: Study) -> list[str]:
    paths = study.paths
    figures = [paths.figure(name, kind) for name in study.figures for kind in ("png", "pdf", "csv")]
    tables = [*map(paths.table, study.tables), *map(paths.latex, study.latex_tables)]
    return [*tables, *figures, paths.config, paths.provenance]


def publish(study: Study) -> None:
    """Copy a study's files, in the place of those that were published before."""
    files = list(map(Path, files_of(study)))
    for part in _PARTS:
        if (folder := Path(PUBLISHED.root, part)).exists():
            shutil.rmtree(folder)
    for file in files:
        copy = PUBLISHED.root / file.relative_to(study.paths.root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    megabytes = sum(file.stat().st_size for file in files) / 1e6
    print(f"Published {len(files)} files, {megabytes:.1f} MB, in {PUBLISHED.root}.")
