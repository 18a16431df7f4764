"""The outline: which config, text and code the tables and figures in a study's folder are from.

Snakemake's own records and the dates of files play no part in that.
"""

import json
from pathlib import Path

from reversal_invariance.store.digest import key_of
from reversal_invariance.store.files import Record, read_record, write_only_while
from reversal_invariance.store.paths import Store
from reversal_invariance.study.design import Study
from reversal_invariance.study.fingerprints import Fingerprints

NAME = "outline.json"


def outline_of(study: Study, code: str) -> Record:
    study.requests  # noqa: B018 (takes every fingerprint)
    return {"config": study.resolved, "fingerprints": study.fingerprints.known, "code": code}


def path_of(store: Store, outline: Record) -> Path:
    # As text, since the order of the axes decides the order of the rows.
    return store.outlines / key_of(outline | {"config": json.dumps(outline["config"])}) / NAME


def outlines_in(store: Store) -> list[Path]:
    """One, unless the study was never opened, or another's folder was copied over it."""
    return sorted(store.outlines.glob(f"*/{NAME}"))


def study_of(outline: Record) -> Study:
    return Study(outline["config"], Fingerprints(outline["fingerprints"]))


def open_outline(path: Path) -> Study:
    """For a job that writes what users read. It can write nothing once another config has run."""
    write_only_while(path.parent)
    return study_of(read_record(path))
