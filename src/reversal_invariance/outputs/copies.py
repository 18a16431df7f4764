"""Shows stored values at the paths that the manual lists.

Weights and tokenizers are copied. Through a link, copying another machine's folder over this one
could overwrite the stored run itself.
"""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import NamedTuple

from reversal_invariance.corpus.reading.selection import on_disk, select
from reversal_invariance.corpus.settings import DIRECTIONS, credit_of
from reversal_invariance.measurement.information.settings import Orders
from reversal_invariance.outputs.gathering import read_entries
from reversal_invariance.store.files import Record, copy, link, read_record, write_record
from reversal_invariance.store.requests import (
    DOCUMENTS,
    MANIFEST,
    CorpusRequest,
    StabilityRequest,
    TokenizerRequest,
    WindowsRequest,
)
from reversal_invariance.store.runs import RECORD, find_run
from reversal_invariance.study.design import Entry, Study, pairs_of
from reversal_invariance.study.earlier import METRICS, clear, is_copy, new_earlier_folder
from reversal_invariance.study.grid import CORPUS_SECTIONS, TOKENIZER_SECTIONS, Cell
from reversal_invariance.study.variant import Variant

KINDS = ("corpora", "tokenizers", "runs")
# Of every file that is shown beside the runs.
SHOWN_NAMES = {
    *(*CorpusRequest.FILES, *TokenizerRequest.FILES, *WindowsRequest.FILES),
    *(f"{name}.json" for name in ("reversal", "stability", *asdict(Orders()))),
}


class View(NamedTuple):
    paths: list[Path]
    needs: list[str]  # files of the store
    show: Callable[[], None]


def manifest_of(study: Study, corpus: CorpusRequest) -> Record:
    """The stored manifest, under the names and the credit that the config now gives."""
    source, manifest = corpus.source, read_record(study.store.file(corpus, MANIFEST))
    files = map(str, on_disk(select(source))) if source.is_local else ()
    names = {"corpus": source.name, "source": asdict(source), "credit": credit_of(source)}
    return names | manifest | {"files": dict(zip(files, manifest["files"], strict=True))}


def used_corpora(study: Study, sections: tuple[str, ...]) -> list[tuple[str, Variant]]:
    """Those of the cells, and the text on which objectives are compared."""
    used = study.variants(sections)
    compared = study.experiments.compared_texts() if "objectives" in study.hypotheses else []
    return used or [(name, study.base) for name in compared]


def _files(place: Callable[[Path, Path], None], sources: list[Path], paths: list[Path]) -> View:
    def show() -> None:
        for source, path in zip(sources, paths, strict=True):
            place(source, path)

    return View(paths, list(map(str, sources)), show)


def _rows(study: Study, entry: Entry, path: Path) -> View:
    needs = [study.store.rows(entry.request)]
    return View([path], needs, lambda: write_record(path, next(read_entries(study, [entry]))))


def _corpora(study: Study) -> Iterator[View]:
    store = study.store
    for name, variant in used_corpora(study, CORPUS_SECTIONS):
        folder = study.paths.corpus(name, study.grid.level(variant, name, "", CORPUS_SECTIONS))
        corpus, reversal = variant.corpus(name), variant.reversed_corpus(name)
        for direction, request in zip(DIRECTIONS, (corpus, reversal), strict=True):
            yield _files(link, [store.file(request, DOCUMENTS)], [folder / direction / DOCUMENTS])
        yield _rows(study, Entry(reversal, {"corpus": name}), folder / "reversal.json")
        show = partial(_show_manifest, study, corpus, folder / MANIFEST)
        yield View([folder / MANIFEST], [str(store.file(corpus, MANIFEST))], show)


def _show_manifest(study: Study, corpus: CorpusRequest, path: Path) -> None:
    write_record(path, manifest_of(study, corpus))


def _tokenizers(study: Study, measured: bool = False) -> Iterator[View]:
    for name, variant in used_corpora(study, TOKENIZER_SECTIONS):
        level = study.grid.level(variant, name, "", TOKENIZER_SECTIONS)
        is_compared = study.cells and name not in variant.controls
        for pairing in variant.pairings(name)[0 if is_compared else -1 :]:
            request = variant.tokenizers(name, pairing)
            folder = study.paths.tokenizers(name, pairing, level)
            sources = list(map(Path, study.store.files(request)))
            yield _files(copy, sources, [folder / source.name for source in sources])
            if measured and name in variant.texts:
                yield _rows(study, Entry(StabilityRequest(request), {}), folder / "stability.json")


def _show_pair(study: Study, cell: Cell, seed: int, folder: Path) -> None:
    stored = find_run(study.store, cell.first_pair(seed).run, seed)
    if not is_copy(folder, stored.folder):
        clear(study, folder, new_earlier_folder(study))
    for name in (RECORD, *stored.record["files"]):
        if not (folder / name).exists():
            copy(stored.folder / name if name == RECORD else stored.file(name), folder / name)
    entry = pairs_of(cell, seed)[0]
    write_record(folder / METRICS, next(read_entries(study, [entry])))


def folder_of(study: Study, cell: Cell) -> Path:
    corpus, size = cell.labels["corpus"], cell.labels["size"]
    return study.paths.cell(cell.labels, study.grid.level(cell.variant, corpus, size))


def _pair(study: Study, cell: Cell, seed: int, folder: Path) -> View:
    names = (*(f"{direction}.safetensors" for direction in DIRECTIONS), METRICS)
    pair = cell.first_pair(seed)
    needs = [study.store.receipt(pair.run, seed), study.store.rows(pair, seed)]
    return View(
        [folder / name for name in names], needs, partial(_show_pair, study, cell, seed, folder)
    )


def _pairs(study: Study) -> Iterator[View]:
    """Each seed's first. One that has scores and no receipt came in a part, without its weights."""
    store = study.store
    for cell in study.cells:
        folder = folder_of(study, cell)
        for seed in cell.seeds:
            pair = cell.first_pair(seed)
            is_scored = Path(store.rows(pair, seed)).exists()
            if not is_scored or Path(store.receipt(pair.run, seed)).exists():
                yield _pair(study, cell, seed, folder / f"seed{seed}")


def views_of(study: Study, kind: str) -> list[View]:
    """What every study shows, of one of the `KINDS`."""
    return list({"corpora": _corpora, "tokenizers": _tokenizers, "runs": _pairs}[kind](study))


def _on_request(study: Study, path: Path) -> Iterator[View]:
    """Those that are shown only if a target names them, such as `path`."""
    yield from _tokenizers(study, measured=True)
    for entry in study.kgrams():
        name = "measurements/{corpus}/{unit}.json".format_map(entry.labels)
        yield _rows(study, entry, Path(study.paths.root, name))
    first, number = study.grid.first, path.parent.name.removeprefix("context").removeprefix("seed")
    if not number.isdecimal():
        return
    for cell in study.cells:
        yield _pair(study, cell, int(number), folder_of(study, cell) / f"seed{number}")
    for name in first.sources:
        for pairing in first.pairings(name):
            request = WindowsRequest(first.tokenizers(name, pairing), int(number))
            folder = study.paths.windows(name, pairing, request.context)
            sources = list(map(Path, study.store.files(request)))
            yield _files(link, sources, [folder / source.name for source in sources])


def view_at(study: Study, path: Path) -> View | None:
    """The view that a target names by one of its files."""
    views = (*_corpora(study), *_on_request(study, path))
    return next((view for view in views if path in view.paths), None)
