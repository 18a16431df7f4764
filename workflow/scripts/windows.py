import os

from reversal_invariance.corpus.documents import read_texts
from reversal_invariance.corpus.reversal import in_direction
from reversal_invariance.corpus.settings import SPLITS
from reversal_invariance.store.data import origin_of
from reversal_invariance.store.paths import Store
from reversal_invariance.store.requests import DOCUMENTS, MANIFEST, WindowsRequest
from reversal_invariance.study.command import run
from reversal_invariance.tokenization.alignment import load_aligned
from reversal_invariance.windows.edges import find_edges
from reversal_invariance.windows.files import write_windows
from reversal_invariance.windows.packing import pack_blocks


def main(study: str, request: WindowsRequest, threads: int = 1) -> None:
    """Tokenize every split in both directions, and cut it into paired windows."""
    # A thread takes a whole block, so the work around the tokenizer overlaps with another's.
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    store, tokenizers, context = Store(study), request.tokenizers, request.context
    pair, found = load_aligned(store.files(tokenizers), tokenizers.reversal)
    documents = store.file(tokenizers.corpus, DOCUMENTS)
    apart = bool(tokenizers.corpus.source.synthetic)
    blocks = {
        split: (
            in_direction(texts, tokenizers.direction) for texts in read_texts(documents, [split])
        )
        for split in SPLITS
    }
    splits = {name: pack_blocks(pair, blocks[name], context, apart, threads) for name in SPLITS}
    edges = find_edges(pair.spellings[0], tokenizers.settings.segmentation)
    origin = origin_of(store, tokenizers)
    manifest = store.file(request, MANIFEST)
    write_windows(manifest, splits, context, found.permutation, pair.widths, edges, origin)


if __name__ == "__main__":
    run(main)
