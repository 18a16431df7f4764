"""Drops empty and repeated documents, and splits the rest, with 8 bytes of memory for each."""

import hashlib
import sqlite3
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from pathlib import Path

import numpy as np

from reversal_invariance.corpus.documents import Document, read_documents, write_documents
from reversal_invariance.corpus.reading.columns import Row
from reversal_invariance.corpus.settings import MEGABYTE, SPLITS, Source, Split, check_size
from reversal_invariance.errors import StudyError
from reversal_invariance.store.files import Record

_CACHE_KILOBYTES = 800_000
# The parts of a source from which the missing splits are cut.
_POOLS = ("", "train")
_LOOK_UP = "SELECT 1 FROM seen WHERE hash = ? AND part = ?"


def _encoded(row: Row) -> bytes:
    place = row.get("place", row["id"])
    try:
        data, _ = row["text"].encode(), row["id"].encode()
    except UnicodeEncodeError:
        raise StudyError(
            f"`path`: the text or name of {place!a} holds half of a surrogate pair, which is not "
            "a character. Mend or remove that document."
        ) from None
    check_size(len(data), place)
    return data


def _digest(name: str, data: bytes, source: Source) -> bytes:
    """Equal draws from a source are chance, and dropping them would change its law."""
    return hashlib.sha256(data + name.encode() if source.synthetic else data).digest()


def _rank(name: str, digest: bytes, source: Source, split: Split) -> int:
    """It depends on the seed, and on the id or else the text, but not on the document's place."""
    identity = hashlib.sha256(name.encode()).digest() if source.splits_by_id else digest
    return int.from_bytes(hashlib.sha256(str(split.seed).encode() + identity).digest()[:8])


class _Census:
    """What has been read so far."""

    def __init__(self, source: Source, split: Split, seen: sqlite3.Connection) -> None:
        self._source, self._split, self._seen = source, split, seen
        self.dropped = Counter(empty=0, duplicate=0)
        self.alphabet: set[str] = set()
        self.content, self.ranks = hashlib.sha256(), array("Q")
        seen.execute(f"PRAGMA cache_size = -{_CACHE_KILOBYTES}")
        seen.execute("CREATE TABLE seen (hash, part, PRIMARY KEY (hash, part)) WITHOUT ROWID")

    def _copy(self, text: str, digest: bytes) -> bytes:
        """What a document has in common with those that count as its copies."""
        if self._split.duplicates == "loose" and not self._source.synthetic:
            digest = hashlib.sha256("".join(text.casefold().split()).encode()).digest()
        return digest[:16]

    def distinct(self, rows: Iterable[Row], part: str) -> Iterator[Document]:
        source, total = self._source, 0
        for row in rows:
            name, text, data = row["id"], row["text"], _encoded(row)
            digest = _digest(name, data, source)
            if not text.strip():
                self.dropped["empty"] += 1
            elif self._seen.execute(_LOOK_UP, key := [self._copy(text, digest), part]).fetchone():
                self.dropped["duplicate"] += 1
            else:
                total += len(data)
                if source.max_mb and total > source.max_mb * MEGABYTE:
                    return
                self._seen.execute("INSERT INTO seen VALUES (?, ?)", key)
                if part in _POOLS:
                    self.ranks.append(_rank(name, digest, source, self._split))
                self.content.update(digest)
                self.alphabet.update(text)
                yield Document(name, part, text)

    def shared(self) -> int:
        """Documents that also stand in an earlier one of the user's splits."""
        query = "SELECT count(*) - count(DISTINCT hash) FROM seen"
        return int(self._seen.execute(query).fetchone()[0]) if self._source.splits else 0


def _too_small(source: Source, count: int) -> StudyError:
    if source.id_column:
        return StudyError(
            f"Corpus {source.name} is too small: it has {count} distinct id(s), and each split "
            "needs one. Name a finer `id_column`, or remove that key."
        )
    return StudyError(
        f"Corpus {source.name} is too small: it has {count} distinct document(s) to split, and "
        "each split needs one. Add text, raise `max_mb` or `symbols`, or cut it finer: plain text "
        "with `documents: line`, `documents: paragraph` or `separator`, a list in a record with "
        "`documents: item`, and anything with `max_characters: 1000`."
    )


def _last_ranks(ranks: Iterable[int], source: Source, split: Split) -> dict[str, int]:
    """The highest rank in each split that has to be cut, starting with the lowest.

    An id's split must not depend on which other ids there are, so it has fixed bounds. They move
    only to give a split its first id.
    """
    ordered, taken, bound, last = np.unique(np.asarray(ranks)), 0, 0.0, {}
    for name in (name for name in ("test", "validation") if name not in source.parts):
        share = getattr(split, name)
        bound += share
        if source.splits_by_id:
            taken = max(taken + 1, int((ordered < bound * 2**64).sum()))
        else:
            taken += max(1, round(share * len(ordered)))
        if taken >= len(ordered):
            raise _too_small(source, len(ordered))
        last[name] = int(ordered[taken - 1])
    return last


def split_corpus(
    parts: Mapping[str, Iterable[Row]], source: Source, split: Split, path: Path
) -> Record:
    """Write the corpus to `path` and return its manifest."""
    splits = {name: Counter(documents=0, bytes=0) for name in SPLITS}

    def labelled(last: dict[str, int]) -> Iterator[Document]:
        for name, part, text in read_documents(unsplit):
            data = text.encode()
            if part in _POOLS:
                rank = _rank(name, _digest(name, data, source), source, split)
                part = next((held_out for held_out in last if rank <= last[held_out]), "train")
            splits[part].update(documents=1, bytes=len(data))
            yield Document(name, part, text)
        for part in (part for part in SPLITS if not splits[part]["documents"]):
            raise StudyError(
                f"`splits.{part}`: {source.parts[part]} gives no document. Name other text, or "
                "raise `max_mb`."
            )

    unsplit = path.with_name(".unsplit.parquet")
    try:
        # A database without a name lives in a temporary file, which even a kill removes.
        with closing(sqlite3.connect("")) as seen:
            census = _Census(source, split, seen)
            kept = (each for part, rows in parts.items() for each in census.distinct(rows, part))
            write_documents(unsplit, kept)
            shared = census.shared()
        write_documents(path, labelled(_last_ranks(census.ranks, source, split)))
    finally:
        unsplit.unlink(missing_ok=True)
    return dict(sum(splits.values(), Counter())) | {
        "empty_documents": census.dropped["empty"],
        "duplicate_documents": census.dropped["duplicate"],
        "shared_documents": shared,
        "splits": splits,
        "sha256": census.content.hexdigest(),
        "alphabet": "".join(sorted(census.alphabet)),
    }
