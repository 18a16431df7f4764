import shutil
from pathlib import Path

from reversal_invariance.outputs.pruning import find_unused, listing
from reversal_invariance.study.command import run
from reversal_invariance.study.outline import open_outline
from reversal_invariance.study.soundness import check_budgets


def main(outline: Path, earlier: list[str]) -> None:
    """Say what the config does not ask for, and then remove it."""
    study = open_outline(outline)
    check_budgets(study)
    unused = find_unused(study, earlier)
    print(listing(unused), flush=True)
    for entry in unused:
        shutil.rmtree(entry.path)


if __name__ == "__main__":
    run(main)
