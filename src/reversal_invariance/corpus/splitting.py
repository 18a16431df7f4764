"""Drops empty and repeated documents, and splits the rest by document."""

import hashlib
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from reversal_invariance.corpus.settings import (
    MAX_DOCUMENT_BYTES,
    MEGABYTE,
    SPLITS,
    Source,
    Split,
)
from reversal_invariance.corpus.store import Document, read_documents, write_documents
from reversal_invariance.errors import StudyError
from reversal_invariance.storage import Record


def _encoded(row: Mapping[str, str]) -> bytes:
    try:
        data = row["text"].encode()
    except UnicodeEncodeError:
        raise StudyError(
            f"`path`: {row['id']} holds half of a surrogate pair, which is not a character. "
            "Mend or remove that document."
        ) from None
    if len(data) > MAX_DOCUMENT_BYTES:
        raise StudyError(
            f"`documents`: {row['id']} is over the limit of {MAX_DOCUMENT_BYTES // MEGABYTE} MB "
            "for one document. Cut it up, for a text file with `documents: paragraph` or `line`."
        )
    return data


def _assign(digests: list[bytes], source: Source, split: Split) -> list[str]:
    """Rank documents by a seeded hash of their text, so that their order does not matter."""
    count = len(digests)
    test, validation = (max(1, round(share * count)) for share in (split.test, split.validation))
    if count <= test + validation:
        raise StudyError(
            f"Corpus {source.name} is too small: it has {count} distinct document(s), and the "
            "train, validation and test splits need one each. Add documents, raise `max_mb` "
            "or `symbols`, cut text files finer with `documents: paragraph` or `line`."
        )
    salt = str(split.seed).encode()
    ranked = sorted(range(count), key=lambda i: hashlib.sha256(salt + digests[i]).digest())
    names = ["train"] * count
    for rank, index in enumerate(ranked[: test + validation]):
        names[index] = "test" if rank < test else "validation"
    return names


def split_corpus(
    rows: Iterable[Mapping[str, str]], source: Source, split: Split, path: Path
) -> Record:
    """Write the corpus to `path` and return its manifest."""
    sizes: dict[bytes, int] = {}
    dropped = Counter(empty=0, duplicate=0)
    alphabet: set[str] = set()

    def distinct() -> Iterator[Document]:
        total = 0
        for row in rows:
            data = _encoded(row)
            # Equal draws from a source are chance, and dropping them would change its law.
            digest = hashlib.sha256(
                data + row["id"].encode() if source.synthetic else data
            ).digest()
            if not row["text"].strip():
                dropped["empty"] += 1
            elif digest in sizes:
                dropped["duplicate"] += 1
            else:
                total += len(data)
                if source.max_mb and total > source.max_mb * MEGABYTE:
                    return
                sizes[digest] = len(data)
                alphabet.update(row["text"])
                yield Document(row["id"], "", row["text"])

    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent.parent, prefix=".") as folder:
        unsplit = Path(folder, "unsplit.parquet")
        write_documents(unsplit, distinct())
        names = _assign(list(sizes), source, split)
        labelled = zip(read_documents(unsplit), names, strict=True)
        write_documents(path, (document._replace(split=name) for document, name in labelled))

    split_bytes: Counter[str] = Counter()
    for name, size in zip(names, sizes.values(), strict=True):
        split_bytes[name] += size
    return {
        "documents": len(sizes),
        "bytes": split_bytes.total(),
        "empty_documents": dropped["empty"],
        "duplicate_documents": dropped["duplicate"],
        "splits": {s: {"documents": names.count(s), "bytes": split_bytes[s]} for s in SPLITS},
        "sha256": hashlib.sha256(b"".join(sizes)).hexdigest(),
        "alphabet": "".join(sorted(alphabet)),
    }
