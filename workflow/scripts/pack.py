from pathlib import Path

from reversal_invariance.outputs.provenance import describe_code
from reversal_invariance.study.command import run
from reversal_invariance.study.merging import write_part
from reversal_invariance.study.outline import open_outline
from reversal_invariance.study.parts import part_of

_ROOT = Path(__file__).parents[2]


def main(outline: Path, part: str, parts: str) -> None:
    """Put the scores and measurements of one part of a study into one file."""
    study = open_outline(outline)
    path, entries = Path(study.paths.part(part, parts)), part_of(study, int(part), int(parts))
    records = write_part(path, study.store, entries, describe_code(_ROOT))
    print(f"{path} holds {records:,} records, in {path.stat().st_size / 1e6:.1f} MB.")


if __name__ == "__main__":
    run(main)
