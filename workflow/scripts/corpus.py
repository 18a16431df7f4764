from dataclasses import asdict
from pathlib import Path

from reversal_invariance.command import run
from reversal_invariance.corpus.settings import Source, Split
from reversal_invariance.corpus.sources import credit_of, open_source
from reversal_invariance.corpus.splitting import split_corpus
from reversal_invariance.storage import write_record


def main(source: Source, split: Split, documents: Path, manifest: Path) -> None:
    """Read a corpus, split it by document, and write its manifest."""
    counts = split_corpus(open_source(source), source, split, documents)
    origin = {"corpus": source.name, "source": asdict(source), "credit": credit_of(source)}
    write_record(manifest, origin | counts)


if __name__ == "__main__":
    run(main)
