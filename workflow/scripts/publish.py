from pathlib import Path

from reversal_invariance.outputs.publication import publish
from reversal_invariance.study.command import run
from reversal_invariance.study.outline import open_outline


def main(outline: Path) -> None:
    """Copy a study's tables and figures to the folder that git tracks."""
    print(publish(open_outline(outline)))


if __name__ == "__main__":
    run(main)
