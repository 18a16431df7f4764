"""Unpacks the archive of a release, which freeze.py made, and upgrades what it holds."""

import io
import itertools
import os
import re
import shutil
import tarfile
from contextlib import redirect_stdout
from pathlib import Path

import polars as pl
import pytest
import yaml

import jobs
import smoke
from reversal_invariance.config.as_written import typed
from reversal_invariance.config.files import read_config
from reversal_invariance.study import work
from reversal_invariance.study.design import Study
from reversal_invariance.study.layout import Layout
from reversal_invariance.training.requests import RunRequest
from reversal_invariance.upgrade.command import main
from reversal_invariance.upgrade.detection import is_earlier_study

CELL = ["corpus", "pairing", "size", "positions", "context"]


def unpack(release, folder):
    with tarfile.open(Path(__file__).with_name(f"{release}.tar.xz")) as archive:
        # Python before 3.11.4, as in Debian 12, has no filters.
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(folder)
    return folder


def copied(source, folder):
    """With its hard links, in far less time than it takes to unpack."""
    copies = {}

    def copy(file, path):
        first = copies.setdefault(Path(file).stat().st_ino, path)
        shutil.copy2(file, path) if first == path else os.link(first, path)

    return shutil.copytree(source, folder, copy_function=copy, dirs_exist_ok=True)


def upgrade(*arguments):
    """In the working folder. Returns what the command printed."""
    with redirect_stdout(io.StringIO()) as output:
        main(list(map(str, arguments)))
    return output.getvalue()


def study_of(file, **changes):
    return Study(jobs.changed(typed(read_config(Path(file))), **changes))


def edit(file, **changes):
    """Rewrites a config, as its user would."""
    config = jobs.changed(yaml.safe_load(Path(file).read_text()), **changes)
    Path(file).write_text(yaml.safe_dump(config, sort_keys=False))


def contents(folder="."):
    """Every file and folder, apart from Snakemake's own."""
    paths = (path for path in Path(folder).rglob("*") if ".snakemake" not in path.parts)
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in paths}


def weights_in(folder):
    """The bytes of each file of weights, once for each path that has them."""
    return sorted(file.read_bytes() for file in Path(folder).glob("**/runs/**/*.safetensors"))


def hard_links(folder):
    return [file for file in Path(folder).rglob("*") if file.is_file() and file.stat().st_nlink > 1]


def to_train(study):
    """The runs that its tables still need."""
    wanted = work.read_for([*study.reversals(), *study.measured()])
    return [i for i in work.missing(study.store, wanted) if isinstance(i.request, RunRequest)]


def snakemake(folder, config, *arguments, succeeds=True):
    command = smoke.command(folder, *arguments, config=Path(folder, config))
    return smoke.run(command, succeeds=succeeds)


def rules_in(output):
    return set(re.findall(r"^(?:local)?rule (\w+):", output, re.M))


def assert_models_score_as_tabulated(results, texts, keys, tolerance):
    """`texts` is a folder of corpora. The study scored only 64 windows of each test split."""
    rows = results.tables["runs"].filter(pl.col("corpus") != "ring").to_dicts()
    assert rows
    for row in rows:
        documents = pl.read_parquet(texts / row["corpus"] / "forward/documents.parquet")
        text = " ".join(documents.filter(split="test")["text"])
        model = results.model(**{key: row[key] for key in keys})
        assert model.run == row
        assert model.score(text) == pytest.approx(row["bits_per_byte"], rel=tolerance)


def interrupt_after(calls, monkeypatch):
    """As Ctrl-C does, at one of the calls that move or remove a file."""
    left = itertools.count(calls, -1)

    def counted(function):
        def call(*arguments, **options):
            if next(left) == 0:
                raise KeyboardInterrupt
            return function(*arguments, **options)

        return call

    for name in ("rename", "replace", "unlink"):
        monkeypatch.setattr(os, name, counted(getattr(os, name)))


def upgrade_with_interruptions(config, monkeypatch, step):
    """Each try gets `step` calls further than the last. Returns how many were interrupted."""
    for tries in itertools.count():
        with monkeypatch.context() as patch:
            interrupt_after(1 + tries * step, patch)
            try:
                upgrade("--configfile", config)
                return tries
            except SystemExit as stop:
                assert stop.code == 130
        # Once the workflow would take the folder, nobody would upgrade it again.
        if not is_earlier_study(Layout("results/frozen")):
            return tries + 1


def log_gaps(losses, *keys):
    """For each cell of a table of pairs, the mean of 100 ln(reversed / forward)."""
    logs, is_reversed = 100 * pl.col("bits_per_byte").log(), pl.col("direction") == "reversed"
    gap = logs.filter(is_reversed).mean() - logs.filter(~is_reversed).mean()
    return losses.group_by(*CELL, *keys, maintain_order=True).agg(gap_pct=gap)
