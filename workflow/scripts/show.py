from pathlib import Path

from reversal_invariance.outputs.copies import view_at, views_of
from reversal_invariance.study.command import run
from reversal_invariance.study.outline import open_outline


def main(outline: Path, kind: str = "", file: str = "") -> None:
    """Put stored values at the paths that the manual lists: all of a kind, or one file's."""
    study = open_outline(outline)
    for view in views_of(study, kind) if kind else [view_at(study, Path(study.paths.root, file))]:
        assert view
        view.show()


if __name__ == "__main__":
    run(main)
