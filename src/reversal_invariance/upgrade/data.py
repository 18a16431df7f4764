"""The corpus, tokenizers and windows of release 0.1.0 that a run was trained on."""

import tempfile
from functools import cached_property
from pathlib import Path

import numpy as np

from reversal_invariance.corpus.documents import read_texts
from reversal_invariance.corpus.reading.formats import format_of
from reversal_invariance.corpus.sources import open_source
from reversal_invariance.corpus.splitting import split_corpus
from reversal_invariance.store.data import origin_of
from reversal_invariance.store.files import Record, copy, link, read_record, write_record
from reversal_invariance.store.requests import DOCUMENTS, MANIFEST, WindowsRequest
from reversal_invariance.study.design import Study
from reversal_invariance.tokenization.pair import TokenizerPair
from reversal_invariance.upgrade.evidence import Metadata, data_is_denied, is_source_of
from reversal_invariance.windows.files import PADDING, read_windows, sealed
from reversal_invariance.windows.packing import pack_blocks

_WINDOWS_TO_CUT = 256


class FormerData:
    """The files at the old paths for `corpus`, which may or may not answer `request`."""

    def __init__(self, study: Study, request: WindowsRequest, corpus: str) -> None:
        self._store, self._request, paths = study.store, request, study.paths
        pairing = request.tokenizers.pairing
        self._documents = paths.corpus(corpus) / "forward" / DOCUMENTS
        self._corpus = paths.corpus(corpus) / MANIFEST
        self._tokenizers = [paths.tokenizers(corpus, pairing) / n for n in request.tokenizers.FILES]
        self.windows = paths.windows(corpus, pairing, request.context) / MANIFEST
        self.metadata = [Metadata(f) for f in (self._corpus, self._tokenizers[0], self.windows)]

    @cached_property
    def manifest(self) -> Record:
        return read_record(self._corpus)

    @cached_property
    def record(self) -> Record:
        return sealed(self.windows, read_record(self.windows), {})

    def _was_misread(self) -> bool:
        """That release joined the rows between stray quotes in a TSV file."""
        corpus, names = self._request.tokenizers.corpus, self.manifest["files"]
        if not any(format_of(Path(name)) in ("csv", "tsv") for name in names):
            return False
        with tempfile.TemporaryDirectory() as folder:
            rows = open_source(corpus.source)
            now = split_corpus(rows, corpus.source, corpus.split, Path(folder, DOCUMENTS))
        return bool(now["sha256"] != self.manifest["sha256"])

    @cached_property
    def is_plausible(self) -> bool:
        """Whether nothing speaks against them. Cutting some windows again shows that they agree."""
        request = self._request.tokenizers
        if not all(
            map(Path.exists, [self._documents, self._corpus, *self._tokenizers, self.windows])
        ):
            return False
        if data_is_denied(self.metadata[0], self.metadata[1], request) or not is_source_of(
            self.manifest, request
        ):
            return False
        if self._was_misread():
            return False
        pair, stored = (
            TokenizerPair.load(self._tokenizers[:2], request.reversal),
            read_windows(self.windows),
        )
        if stored.permutation[:-1].tolist() != read_record(self._tokenizers[2])["permutation"]:
            return False
        blocks, apart = read_texts(self._documents, ["test"]), bool(request.corpus.source.synthetic)
        cut = pack_blocks(pair, blocks, self._request.context, apart)
        return all(
            np.array_equal(row[row != PADDING], ids)
            for rows, window in zip(stored.splits["test"][:_WINDOWS_TO_CUT], cut, strict=False)
            for row, ids in zip(rows, window, strict=True)
        )

    def adopt(self) -> None:
        """Each manifest is written last, and nothing that the store has is replaced."""
        store, request = self._store, self._request
        corpus = request.tokenizers.corpus
        if not store.file(corpus, MANIFEST).exists():
            link(self._documents, store.file(corpus, DOCUMENTS))
            kept = {
                k: v for k, v in self.manifest.items() if k not in ("corpus", "source", "credit")
            }
            write_record(
                store.file(corpus, MANIFEST), kept | {"files": list(kept["files"].values())}
            )
        for file in self._tokenizers:
            if not (path := store.file(request.tokenizers, file.name)).exists():
                copy(file, path)
        if not (path := store.file(request, MANIFEST)).exists():
            for name in request.FILES[1:]:
                link(self.windows.with_name(name), path.with_name(name))
            write_record(path, self.record | {"origin": origin_of(store, request.tokenizers)})
