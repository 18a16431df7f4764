"""Calls a function of this package with the study of a snapshot, and any further arguments.

python -m reversal_invariance.outputs tables:write_gaps SNAPSHOT
"""

import gc
import sys
from pathlib import Path

from reversal_invariance.errors import explained
from reversal_invariance.imports import load
from reversal_invariance.store.files import read_record, write_only_while
from reversal_invariance.study.snapshot import study_of


def main(place: str, snapshot: str, *arguments: str) -> None:
    path = Path(snapshot)
    study = study_of(read_record(path))
    # A job that outlived its workflow can write nothing once another config has run.
    if path.is_relative_to(study.paths.jobs):
        write_only_while(path.parent)
    load(f"outputs.{place}")(study, *arguments)


if __name__ == "__main__":
    try:
        with explained():
            main(*sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
    gc.freeze()  # Or Python searches every library for garbage as it exits.
