import shutil
from pathlib import Path

from reversal_invariance.command import run

_PARTS = ("tables", "latex", "figures")


def main(study: Path, files: list[Path], published: Path) -> None:
    """Copy a study's files, in the place of those that were published before."""
    for part in _PARTS:
        if (published / part).exists():
            shutil.rmtree(published / part)
    for file in files:
        copy = published / file.relative_to(study)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    megabytes = sum(file.stat().st_size for file in files) / 1e6
    print(f"Published {len(files)} files, {megabytes:.1f} MB, in {published}.")


if __name__ == "__main__":
    run(main)
