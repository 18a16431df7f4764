from pathlib import Path

from reversal_invariance.command import run
from reversal_invariance.corpus.reversal import reverse
from reversal_invariance.corpus.store import read_documents, write_documents


def main(forward: Path, reversed: Path) -> None:
    """Apply T to every document."""
    write_documents(reversed, (d._replace(text=reverse(d.text)) for d in read_documents(forward)))


if __name__ == "__main__":
    run(main)
