import itertools
import sys
from collections import Counter
from collections.abc import Iterator
from functools import partial

from reversal_invariance.corpus.cautions import cautions
from reversal_invariance.corpus.documents import Document, read_documents, write_documents
from reversal_invariance.corpus.overlap import overlap_of
from reversal_invariance.corpus.packages import PACKAGES
from reversal_invariance.corpus.reversal import reverse, squared_widths
from reversal_invariance.store.files import read_record
from reversal_invariance.store.paths import Store
from reversal_invariance.store.requests import DOCUMENTS, MANIFEST, ReversalRequest
from reversal_invariance.study.command import run
from reversal_invariance.tokenization.bpe import load_tokenizer, reverse_tokens

_EXAMPLES = 1000
_STARTS, _START_CHARACTERS = 3, 70


def main(study: str, request: ReversalRequest) -> None:
    """Apply T to every document, and gather the corpus's row of corpora.csv."""
    store, reversal = Store(study), request.reversal
    source, forward = request.corpus.source, store.file(request.corpus, DOCUMENTS)
    apply = partial(reverse, reversal=reversal)
    if request.tokenizers:
        tokenizer = load_tokenizer(store.file(request.tokenizers, "forward.json"))
        apply = partial(reverse_tokens, tokenizer)
    examples: list[str] = []
    total: Counter[str] = Counter()

    def documents() -> Iterator[Document]:
        for document in read_documents(forward):
            text = apply(document.text)
            if apply(text) != document.text:
                total["exceptions"] += 1
                if len(examples) < _EXAMPLES:
                    examples.append(document.id)
            if reversal == "word":
                total["widths"] += squared_widths(document.text, reversal)
            yield document._replace(text=text)

    write_documents(store.file(request, DOCUMENTS), documents())
    row = read_record(store.file(request.corpus, MANIFEST))
    row |= {"reversal": reversal, "documents_not_involution": total["exceptions"]}
    row["word_bytes"] = total["widths"] / row["bytes"] if reversal == "word" else None
    row |= {f"{split}_bytes": counts["bytes"] for split, counts in row["splits"].items()}
    # A language that is built from a few words repeats itself by chance.
    is_built = source.synthetic or (source.package and PACKAGES[source.package].easier)
    row["test_overlap"] = None if is_built else overlap_of(forward)
    for caution in cautions(row | {"corpus": source.name}):
        print(f"Caution: {caution.text}", file=sys.stderr)
    first = itertools.islice(read_documents(forward), _STARTS)
    starts = [[document.id, document.text[:_START_CHARACTERS]] for document in first]
    store.write_rows(request, {"corpora": [row], "not_involution": examples, "starts": starts})


if __name__ == "__main__":
    run(main)
