"""Samples of a corpus that no tokenizer decides, and that its reversal shares piece by piece."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from reversal_invariance.corpus.documents import Document, read_documents
from reversal_invariance.corpus.settings import MEGABYTE

_RESAMPLED_CHARACTERS = 10_000


def equal_pieces(text: str, length: int) -> list[str]:
    """In order, with at most `length` characters each."""
    count = -(-len(text) // length)
    return [text[len(text) * i // count : len(text) * (i + 1) // count] for i in range(count)]


def _pieces(text: str, length: int) -> list[str]:
    """The reversed text gives the same pieces in the same order, each of them reversed."""
    if (mirror := text[::-1]) < text:
        return [piece[::-1] for piece in equal_pieces(mirror, length)]
    return equal_pieces(text, length)


def resample(path: Path, total: int, megabytes: float, seed: int) -> list[str]:
    """About `megabytes` of the training split, which has `total` bytes, drawn with replacement.

    So samples differ from each other even where each is as large as the split.
    """
    generator, share = np.random.default_rng(seed), min(1, megabytes * MEGABYTE / total)
    sample: list[str] = []
    while not sample:
        for document in read_documents(path, ["train"]):
            for piece in _pieces(document.text, _RESAMPLED_CHARACTERS):
                sample += [piece] * generator.poisson(share)
    return sample


class Passage(NamedTuple):
    """One piece of a long document, or several short documents."""

    id: str  # of its first document
    texts: list[str]

    @property
    def size(self) -> int:
        return sum(len(text.encode()) for text in self.texts)


def _passages(documents: Iterable[Document], length: int) -> Iterator[Passage]:
    short, held = None, 0
    for name, _, text in documents:
        if len(text) > length:
            yield from (Passage(name, [piece]) for piece in _pieces(text, length))
        elif short and held + len(text) <= length:
            short.texts.append(text)
            held += len(text)
        else:
            yield from [short] if short else []
            short, held = Passage(name, [text]), len(text)
    yield from [short] if short else []


def sample_passages(documents: Iterable[Document], share: float, length: int) -> list[Passage]:
    """That share of their bytes, spread evenly, in passages of at most `length` characters."""
    sample, seen, taken = [], 0, 0
    for passage in _passages(documents, length):
        seen += passage.size
        if taken < share * seen:
            sample.append(passage)
            taken += passage.size
    return sample


def in_blocks(passages: Iterable[Passage], most: int) -> list[list[Passage]]:
    """Whole documents, or those with one id, since that is what a split draws.

    A few long ones outweigh the rest, so there are only as many blocks as Kish's effective number
    of documents. Their sizes are as equal as the documents allow.
    """
    by_id: dict[str, list[Passage]] = defaultdict(list)
    for passage in passages:
        by_id[passage.id].append(passage)
    sizes = {name: sum(passage.size for passage in own) for name, own in by_id.items()}
    effective = sum(sizes.values()) ** 2 / sum(size**2 for size in sizes.values())
    blocks: list[list[Passage]] = [[] for _ in range(min(most, round(effective)))]
    loads = [0] * len(blocks)
    for name in sorted(sizes, key=sizes.__getitem__, reverse=True):
        lightest = loads.index(min(loads))
        blocks[lightest] += by_id[name]
        loads[lightest] += sizes[name]
    return blocks
