"""Puts the scores and measurements of one part of a study into one file."""

from pathlib import Path

from reversal_invariance.study.design import Study
from reversal_invariance.study.merging import write_part
from reversal_invariance.study.parts import part_of
from reversal_invariance.study.source_code import describe_code


def pack(study: Study, part: str, parts: str) -> None:
    path, entries = Path(study.paths.part(part, parts)), part_of(study, int(part), int(parts))
    records = write_part(path, study.store, entries, describe_code())
    print(f"{path} holds {records:,} records, in {path.stat().st_size / 1e6:.1f} MB.")
