import gc
import os
import shutil
from contextlib import chdir

os.environ["HF_HUB_OFFLINE"] = "1"

import numpy as np
import pytest
import sotu
import torch
from filelock import FileLock
from hypothesis import settings

import smoke
from jobs import check_random_weights_briefly, fill
from reversal_invariance.outputs import copies
from reversal_invariance.study.design import Study
from reversal_invariance.tokenization.alignment import align
from reversal_invariance.tokenization.pairings import train_tokenizers
from reversal_invariance.tokenization.settings import PAIRINGS_OF_REVERSAL
from reversal_invariance.windows.edges import find_edges
from reversal_invariance.windows.files import read_windows, write_windows
from reversal_invariance.windows.packing import pack
from samples import ALPHABET, mixed_texts

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("quick")
torch.set_num_threads(1)


def pytest_collection_finish():
    """The libraries are imported by now, and need not be searched for garbage again and again."""
    gc.freeze()


@pytest.fixture(scope="session")
def english():
    """About 250 kB of real paragraphs."""
    speeches = [sotu.raw(name) for name in sotu.fileids()[::50]]
    return [p for speech in speeches for p in speech.split("\n") if p.strip()]


@pytest.fixture(scope="session")
def pairs(english):
    texts = english + mixed_texts(300, seed=0)
    alphabet = "".join(set("".join(texts) + ALPHABET))
    return {
        name: train_tokenizers(name, texts, alphabet, 700)
        for name in PAIRINGS_OF_REVERSAL["codepoint"]
    }


@pytest.fixture(scope="session")
def permutations(pairs, english):
    return {name: np.array(align(pair, english).permutation) for name, pair in pairs.items()}


@pytest.fixture(scope="session")
def windows(tmp_path_factory, pairs, permutations, english):
    """Real text under the exact pair, at a context of 16."""
    manifest = tmp_path_factory.mktemp("windows") / "manifest.json"
    pair = pairs["exact"]
    texts = {"train": english[40:], "validation": english[:20], "test": english[20:40]}
    splits = {split: pack(pair, part, 16) for split, part in texts.items()}
    edges = find_edges(pair.spellings[0])
    write_windows(manifest, splits, 16, permutations["exact"], pair.widths, edges)
    return read_windows(manifest)


def _shared(tmp_path_factory, name, fill_folder):
    """A folder that the first worker to ask for it fills."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / name
    with FileLock(folder.with_suffix(".lock")):
        if not (is_done := folder / "done").exists():
            folder.mkdir(exist_ok=True)
            fill_folder(folder)
            is_done.touch()
    return folder


@pytest.fixture(scope="session")
def spare_random_checks(tmp_path_factory):
    """A function of a folder and a config. It stores the smoke study's slowest value for those."""

    def check(folder):
        check_random_weights_briefly(folder, smoke.study().resolved)

    def spare(folder, config):
        with chdir(_shared(tmp_path_factory, "random-checks", check)):
            rows = smoke.study().store.read_rows(next(smoke.study().random_checks()).request)
        with chdir(folder):
            study = Study(config)
            study.store.write_rows(next(study.random_checks()).request, rows)

    return spare


@pytest.fixture(scope="session")
def local(tmp_path_factory, request, spare_random_checks):
    """The folder of a smoke study: its tables, and copies of its runs and documents.

    Workers share it, so a test that would change it takes a copy.
    """

    def run(folder):
        # Those tests compare its tables with those of studies that start from nothing.
        if not any(item.get_closest_marker("deployment") for item in request.session.items):
            spare_random_checks(folder, smoke.study().resolved)
            with chdir(folder):
                fill(smoke.study())
        smoke.run(smoke.command(folder, "train", "tables"))
        with chdir(folder):
            copies.write_all([*copies.pairs(smoke.study()), *copies.documents(smoke.study())])

    return _shared(tmp_path_factory, "local", run)


@pytest.fixture
def finished(tmp_path_factory, tmp_path, monkeypatch):
    """The working folder, in which Snakemake has made the tiny study's gaps.csv.

    It has been moved since, so its files have new dates, and Snakemake's own records are gone.
    """
    made = _shared(tmp_path_factory, "tiny", lambda folder: smoke.on_tiny(folder, smoke.TINY_GAPS))
    shutil.copytree(made / "results", tmp_path / "moved/results", copy_function=shutil.copy)
    monkeypatch.chdir(tmp_path / "moved")
    return tmp_path / "moved"
