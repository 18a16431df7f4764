from reversal_invariance.corpus.documents import read_documents
from reversal_invariance.corpus.passages import in_blocks, sample_passages
from reversal_invariance.corpus.reversal import in_direction
from reversal_invariance.measurement.pooling import BLOCKS
from reversal_invariance.store.data import open_windows
from reversal_invariance.store.files import read_record
from reversal_invariance.store.paths import Store
from reversal_invariance.store.requests import DOCUMENTS, MANIFEST, PASSAGES, PassagesRequest
from reversal_invariance.study.command import run
from reversal_invariance.tokenization.alignment import load_aligned
from reversal_invariance.windows.packing import pack
from reversal_invariance.windows.passages import write_passages

# About that of English with 512 tokens. The true one would make the text depend on the tokenizer.
_BYTES_PER_TOKEN = 2
# A passage ends in two short windows and cut words, which should be few among the rest.
_CHARACTERS, _CHARACTERS_PER_TOKEN, _LEAST_PASSAGES = 2048, 32, 4 * BLOCKS


def main(study: str, request: PassagesRequest) -> None:
    """Choose passages of the test text, and cut each into windows."""
    store, tokenizers, context = Store(study), request.windows.tokenizers, request.windows.context
    total = read_record(store.file(tokenizers.corpus, MANIFEST))["splits"]["test"]["bytes"]
    wanted = min(total, request.limit * context * _BYTES_PER_TOKEN)
    longest = max(_CHARACTERS, _CHARACTERS_PER_TOKEN * context)
    length = max(context, min(longest, wanted // _LEAST_PASSAGES))
    documents = read_documents(store.file(tokenizers.corpus, DOCUMENTS), ["test"])
    if not tokenizers.corpus.source.splits_by_id:  # Then pieces of one record are split apart too.
        documents = (each._replace(id=str(index)) for index, each in enumerate(documents))
    passages = sample_passages(documents, wanted / total, length)

    pair, _ = load_aligned(store.files(tokenizers), tokenizers.reversal)
    blocks = [
        [
            window
            for passage in block
            for window in pack(pair, in_direction(passage.texts, tokenizers.direction), context)
        ]
        for block in in_blocks(passages, BLOCKS)
    ]
    digest = open_windows(store, request.windows, ()).digest
    write_passages(store.file(request, PASSAGES), blocks, context, digest)


if __name__ == "__main__":
    run(main)
