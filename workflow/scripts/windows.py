from collections.abc import Iterator
from pathlib import Path

import numpy as np

from reversal_invariance.command import run
from reversal_invariance.corpus.settings import SPLITS
from reversal_invariance.corpus.store import read_texts
from reversal_invariance.storage import read_record
from reversal_invariance.tokenization.bpe import Ids
from reversal_invariance.tokenization.edges import find_edges
from reversal_invariance.tokenization.packing import pack
from reversal_invariance.tokenization.pair import Pair
from reversal_invariance.tokenization.windows import write_windows


def main(
    documents: Path,
    corpus: Path,
    tokenizers: list[Path],
    alignment: Path,
    unit: str,
    context: int,
    manifest: Path,
) -> None:
    """Tokenize every split in both directions, and cut it into paired windows."""
    synthetic = read_record(corpus)["source"].get("synthetic")
    pair = Pair.load(tokenizers, unit)

    def windows(split: str) -> Iterator[tuple[Ids, Ids]]:
        for texts in read_texts(documents, [split]):
            # A separator is no symbol of a synthetic source, so its documents stay apart.
            for block in ([text] for text in texts) if synthetic else [texts]:
                yield from pack(pair, block, context)

    permutation = np.array(read_record(alignment)["permutation"])
    splits = {split: windows(split) for split in SPLITS}
    write_windows(
        manifest, splits, context, permutation, pair.widths, find_edges(pair.spellings[0])
    )


if __name__ == "__main__":
    run(main)
