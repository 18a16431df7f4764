"""Samples of a corpus that no tokenizer decides, and that its reversal shares piece by piece."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from reversal_invariance.corpus.documents import read_documents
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


def _passages(texts: Iterable[str], length: int) -> Iterator[list[str]]:
    short: list[str] = []
    held = 0
    for text in texts:
        if len(text) > length:
            yield from ([piece] for piece in _pieces(text, length))
            continue
        if held + len(text) > length:
            yield short
            short, held = [], 0
        short.append(text)
        held += len(text)
    if short:
        yield short


def sample_passages(texts: Iterable[str], share: float, length: int) -> list[list[str]]:
    """That share of the texts' bytes, spread evenly, in passages of at most `length` characters.

    A passage is one piece of a long document, or several short documents.
    """
    sample, seen, taken = [], 0, 0
    for passage in _passages(texts, length):
        size = sum(len(text.encode()) for text in passage)
        seen += size
        if taken < share * seen:
            sample.append(passage)
            taken += size
    return sample
