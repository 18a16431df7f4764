from pathlib import Path

from reversal_invariance.corpus.reading.selection import on_disk, select
from reversal_invariance.corpus.sources import open_source
from reversal_invariance.corpus.splitting import split_corpus
from reversal_invariance.corpus.surrogates import write_surrogate
from reversal_invariance.errors import DamagedError, StudyError
from reversal_invariance.store.digest import sha256_of
from reversal_invariance.store.environment import describe_environment
from reversal_invariance.store.files import Record, read_record, write_record
from reversal_invariance.store.paths import Store
from reversal_invariance.store.requests import (
    DOCUMENTS,
    MANIFEST,
    WHEEL,
    CorpusRequest,
    WheelRequest,
)
from reversal_invariance.study.command import run
from reversal_invariance.study.fingerprints import content_of

_OF_THE_SOURCE = ("entropy_rate", "divergence", "simulation_error")


def _checked(request: WheelRequest, store: Store) -> Path:
    if sha256_of(file := store.file(request, WHEEL)) != request.wheel.sha256:
        raise DamagedError(file)
    return file


def _split(request: CorpusRequest, store: Store) -> Record:
    source, documents = request.source, store.file(request, DOCUMENTS)
    if source.synthetic:
        from reversal_invariance.corpus.synthetic.kinds import build_process, describe, generate

        process = build_process(source.synthetic)
        rows = generate(process, source.synthetic["symbols"], source.synthetic["seed"])
        record = split_corpus({"": rows}, source, request.split, documents) | describe(process)
        return record | {"synthetic": source.synthetic["kind"]}
    wheel = _checked(request.wheel, store) if request.wheel else None
    return split_corpus(open_source(source, wheel), source, request.split, documents)


def _shuffle(request: CorpusRequest, original: CorpusRequest, store: Store) -> Record:
    """The h and A of a synthetic source are not those of its surrogate."""
    source, seed = request.source, request.split.seed
    assert source.surrogate
    before, after = (store.file(corpus, DOCUMENTS) for corpus in (original, request))
    record = read_record(store.file(original, MANIFEST))
    kept = {name: record[name] for name in record if name not in _OF_THE_SOURCE}
    return kept | write_surrogate(before, source.surrogate, seed, source.name, after)


def main(study: str, request: CorpusRequest) -> None:
    """Read a corpus and split it by document, or shuffle its original. Write its manifest."""
    store, source = Store(study), request.source
    if request.original:
        return write_record(
            store.file(request, MANIFEST), _shuffle(request, request.original, store)
        )
    record = _split(request, store)
    parts = select(source) if source.is_local else {}
    files = {file: sha256_of(file) for file in on_disk(parts)}
    if files and content_of(parts, files) != request.content:
        raise StudyError(f"The files of {source.name} changed as the workflow ran. Run it again.")
    record |= {"files": list(files.values()), "environment": describe_environment()}
    write_record(store.file(request, MANIFEST), record)


if __name__ == "__main__":
    run(main)
