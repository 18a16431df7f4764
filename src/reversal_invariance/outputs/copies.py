"""Copies stored values to the paths that the manual lists. Editing a copy changes nothing else."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import NamedTuple

from reversal_invariance.corpus.reading.selection import on_disk, select
from reversal_invariance.corpus.requests import DOCUMENTS, CorpusRequest
from reversal_invariance.corpus.settings import DIRECTIONS, SPLITS, credit_of
from reversal_invariance.errors import StudyError
from reversal_invariance.outputs.gathering import read_entries
from reversal_invariance.store.files import Record, copy, write_record
from reversal_invariance.store.request import MANIFEST, Item, Request
from reversal_invariance.study.design import Entry, Study, pairs_of
from reversal_invariance.study.grid import CORPUS_SECTIONS, TOKENIZER_SECTIONS, Cell
from reversal_invariance.study.variant import Variant
from reversal_invariance.tokenization.requests import (
    TOKENIZER_FILES,
    ReversalRequest,
    StabilityRequest,
    TokenizerRequest,
)
from reversal_invariance.training.requests import RECORD
from reversal_invariance.training.stored import StoredRun
from reversal_invariance.windows.requests import WindowsRequest

_METRICS = "metrics.json"


class Copy(NamedTuple):
    paths: list[Path]
    needs: list[Item]
    write: Callable[[], None]


def write_all(copies: Iterable[Copy]) -> None:
    for each in copies:
        each.write()


def manifest_of(study: Study, corpus: CorpusRequest) -> Record:
    """The stored manifest, under the names and the credit that the config now gives."""
    source, manifest = corpus.source, study.store.manifest(corpus)
    files = map(str, on_disk(select(source))) if source.is_local else ()
    names = {"corpus": source.name, "source": asdict(source), "credit": credit_of(source)}
    return names | manifest | {"files": dict(zip(files, manifest["files"], strict=True))}


def used_corpora(study: Study, sections: tuple[str, ...]) -> list[tuple[str, Variant]]:
    """Those of the cells, and the text on which objectives are compared."""
    used = study.variants(sections)
    compared = study.experiments.compared_texts() if "objectives" in study.hypotheses else []
    return used or [(name, study.base) for name in compared]


def _files(study: Study, request: Request, names: Iterable[str], folder: Path) -> Copy:
    paths = [folder / name for name in names]

    def write() -> None:
        for path in paths:
            copy(study.store.file(request, path.name), path)

    return Copy(paths, [Item(request)], write)


def _record(path: Path, request: Request, record: Callable[[], Record]) -> Copy:
    return Copy([path], [Item(request)], lambda: write_record(path, record()))


def _rows(study: Study, entry: Entry, path: Path) -> Copy:
    return _record(path, entry.request, lambda: next(read_entries(study, [entry])))


def _corpus_folders(study: Study) -> Iterator[tuple[Path, ReversalRequest]]:
    for name, variant in used_corpora(study, CORPUS_SECTIONS):
        level = study.grid.level(variant, name, "", CORPUS_SECTIONS)
        yield study.paths.corpus(name, level), variant.reversed_corpus(name)


def corpora(study: Study) -> list[Copy]:
    """Their descriptions, which every study shows."""
    found = []
    for folder, reversal in _corpus_folders(study):
        corpus = reversal.corpus
        entry = Entry(reversal, {"corpus": corpus.source.name})
        found.append(_rows(study, entry, folder / "reversal.json"))
        found.append(_record(folder / MANIFEST, corpus, partial(manifest_of, study, corpus)))
    return found


def documents(study: Study) -> list[Copy]:
    return [
        _files(study, request, [DOCUMENTS], folder / direction)
        for folder, reversal in _corpus_folders(study)
        for direction, request in zip(DIRECTIONS, (reversal.corpus, reversal), strict=True)
    ]


def _tokenizer_folders(study: Study) -> Iterator[tuple[Path, TokenizerRequest]]:
    for name, variant in used_corpora(study, TOKENIZER_SECTIONS):
        level = study.grid.level(variant, name, "", TOKENIZER_SECTIONS)
        is_compared = study.cells and name not in variant.controls
        for pairing in variant.pairings(name)[0 if is_compared else -1 :]:
            yield study.paths.tokenizers(name, pairing, level), variant.tokenizers(name, pairing)


def tokenizers(study: Study) -> list[Copy]:
    """Every study shows these too."""
    return [_files(study, r, TOKENIZER_FILES, folder) for folder, r in _tokenizer_folders(study)]


def _pair(study: Study, cell: Cell, seed: int) -> Copy:
    """The seed's first pair, with its tokenizers, its record and its scores."""
    level = study.grid.level(cell.variant, cell.labels["corpus"], cell.labels["size"])
    folder, scores = study.paths.cell(cell.labels, level) / f"seed{seed}", cell.first_pair(seed)

    def write() -> None:
        stored = StoredRun(study.store, study.store.folder(scores.run, seed))
        for name in stored.names:
            copy(stored.file(name), folder / name)
        write_record(folder / _METRICS, next(read_entries(study, pairs_of(cell, seed))))

    weights = (f"{direction}.safetensors" for direction in DIRECTIONS)
    paths = [folder / name for name in (*weights, *TOKENIZER_FILES, RECORD, _METRICS)]
    return Copy(paths, [Item(scores.run, seed), Item(scores, seed)], write)


def pairs(study: Study) -> list[Copy]:
    return [_pair(study, cell, seed) for cell in study.cells for seed in cell.seeds]


def _candidates(study: Study, path: Path) -> Iterator[Copy]:
    yield from (*corpora(study), *documents(study), *tokenizers(study))
    for folder, request in _tokenizer_folders(study):
        if not request.corpus.source.synthetic:
            yield _rows(study, Entry(StabilityRequest(request), {}), folder / "stability.json")
    for entry in study.kgrams():
        name = "measurements/{corpus}/{unit}.json".format_map(entry.labels)
        yield _rows(study, entry, Path(study.paths.root, name))
    first, number = study.grid.first, path.parent.name.removeprefix("context").removeprefix("seed")
    if not number.isdecimal():
        return
    yield from (_pair(study, cell, int(number)) for cell in study.cells)
    for name in first.sources:
        for pairing in first.pairings(name):
            windows = WindowsRequest(first.tokenizers(name, pairing), int(number))
            names = [*(f"{split}.bin" for split in SPLITS), MANIFEST]
            yield _files(study, windows, names, study.paths.windows(name, pairing, int(number)))


def copy_at(study: Study, file: str) -> Copy:
    """The one that a target names by one of its files. That may be of any seed or context."""
    path = Path(study.paths.root, file)
    for candidate in _candidates(study, path):
        if path in candidate.paths:
            return candidate
    raise StudyError(f"This config has no file {path}.")


def write_file(study: Study, file: str) -> None:
    copy_at(study, file).write()


def write_pairs(study: Study) -> None:
    write_all(copies := pairs(study))
    print(f"Copied {len(copies):,} pairs to {study.paths.root}/runs.")
