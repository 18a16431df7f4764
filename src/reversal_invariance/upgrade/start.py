"""Migrates a study's folder if it needs it. Imports nothing heavy unless it does."""

from pathlib import Path

from reversal_invariance.study.design import Study

_WORK = ("corpora", "runs", "experiments")


def migrate_if_needed(study: Study) -> str:
    """Returns a note for the user, if the folder is from release 0.1.0."""
    study.store.check_layout()
    if study.store.marker.exists() or not any(Path(study.paths.root, n).exists() for n in _WORK):
        return ""
    from reversal_invariance.upgrade.runs import migrate

    return migrate(study)
