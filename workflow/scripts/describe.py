import sys
from pathlib import Path

from reversal_invariance.outputs.description import describe_corpora
from reversal_invariance.study.command import run
from reversal_invariance.study.outline import open_outline


def main(outline: Path) -> None:
    """Print what was read of each corpus."""
    print(*describe_corpora(open_outline(outline)), "", sep="\n", file=sys.stderr)


if __name__ == "__main__":
    run(main)
