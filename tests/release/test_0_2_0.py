"""Studies that release 0.2.0 made, and the examples in its manual."""

import json
import re
import shutil
import sys
from collections import Counter
from contextlib import chdir
from pathlib import Path

import polars as pl
import pytest
import yaml
from archives import CELL, examples, log_gaps, unpack
from polars.testing import assert_frame_equal

import jobs
import smoke
from reversal_invariance import Results
from reversal_invariance.study.design import Study
from reversal_invariance.study.fingerprints import Fingerprints

STUDY = Path("results/frozen")
# The way to keep a design of that release: this file spells out the defaults that it had.
KEPT = STUDY / "config.json"
ON_WEIGHTS = {"train_pair", "train_twin", "score_run"}


@pytest.fixture(scope="module")
def frozen(tmp_path_factory):
    return unpack("0.2.0", tmp_path_factory.mktemp("frozen"))


@pytest.fixture
def here(frozen, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(frozen, tmp_path, dirs_exist_ok=True))
    return tmp_path


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    """The folder after a run, that run's jobs, and the files of weights before it."""
    folder = unpack("0.2.0", tmp_path_factory.mktemp("upgraded"))
    weights, tables = jobs.weights_in(folder), [f"{STUDY}/tables/{n}.csv" for n in ("gaps", "null")]
    # A run sets the file itself aside with the old tables, and writes it anew only at its end.
    shutil.copy(folder / KEPT, folder / "kept.json")
    return folder, snakemake(folder, "kept.json", "train", *tables), weights


def snakemake(folder, config, *arguments):
    output = smoke.run(smoke.command(folder, *arguments, config=folder / config))
    return Counter(re.findall(r"^(?:local)?rule (\w+):", output, re.M))


def changed(file, **changes):
    """Rewrites a config, as its user would."""
    config = jobs.changed(yaml.safe_load(Path(file).read_text()), **changes)
    Path(file).write_text(json.dumps(config))
    return Study(config)


def is_trained(study, entry):
    return Path(study.store.receipt(entry.request.run, entry.seed)).exists()


def assert_gaps_are_the_logs_of(runs, gaps):
    assert_frame_equal(gaps.select(*CELL, "steps", "gap_pct"), log_gaps(runs, "steps"))


@pytest.mark.parametrize("name", ["frozen", "version-1"])
def test_it_opens_as_it_is(frozen, name):
    results = Results(folder := frozen / "results" / name)
    for file in folder.glob("tables/*.csv"):
        assert results.tables[file.stem].write_csv() == file.read_text()
    for row in results.tables["runs"].filter(pl.col("corpus") != "ring").to_dicts():
        documents = pl.read_parquet(folder / "corpora" / row["corpus"] / "forward")
        text = " ".join(documents.filter(split="test")["text"])
        keys = ("corpus", "pairing", "steps", "seed", "direction")
        model = results.model(**{key: row[key] for key in keys})
        assert model.run == row
        # The study scored only 64 windows of that text.
        assert model.score(text) == pytest.approx(row["bits_per_byte"], rel=0.08)
    forward, backward, pi = results.tokenizers("letters")
    assert backward.encode(text[::-1]).ids == [pi[i] for i in reversed(forward.encode(text).ids)]


def test_its_stored_config_runs_on_with_nothing_trained_and_its_weights_untouched(upgraded):
    folder, ran, weights = upgraded
    rest = snakemake(folder, "kept.json", "-n")
    assert "gap_table" in ran and "write_report" in rest and "gap_table" not in rest
    assert not {*ON_WEIGHTS, "train_tokenizers", "cut_windows"} & {*ran, *rest}
    assert weights and jobs.weights_in(folder) == weights


def test_its_losses_stay_and_its_gaps_become_their_logs(frozen, upgraded):
    old, new = (Results(folder / STUDY).tables for folder in (frozen, upgraded[0]))
    for name in ("runs", "curves", "twins"):
        assert new[name][:, : old[name].width].equals(old[name]), name
    assert new["gaps"].columns[: old["gaps"].width] == old["gaps"].columns
    assert_gaps_are_the_logs_of(old["runs"], new["gaps"])


def test_a_config_of_version_1_needs_no_training(here):
    planned = snakemake(here, "version-1.yaml", "-n")
    assert "gap_table" in planned and not ON_WEIGHTS & set(planned)


def test_its_checkpoint_resumes(here, capsys):
    study = changed(KEPT, grid={"seeds": [3]})
    jobs.make(study, study.cells[0].scores, 3)
    assert re.search(r"forward\.safetensors resumes at step [1-9]", capsys.readouterr().err)


def test_the_crossed_default_uses_the_stored_pair_of_seed_0_again(here):
    study = changed("frozen.yaml")
    crossed = [entry for entry in study.pairs() if entry.labels["pairing"] == "crossed"]
    stored = [(e.seed, e.labels["tokenizer"]) for e in crossed if is_trained(study, e)]
    assert len(crossed) == 18 and stored == [(0, "forward")] * 3
    weights = jobs.weights_in(here)
    jobs.make(study, crossed[0].request, 0)
    runs = study.store.read_rows(crossed[0].request, 0)["runs"]
    assert [run["run"] for run in runs] == Results(STUDY).tables["runs"]["run"][:2].to_list()
    assert jobs.weights_in(here) == weights


def test_with_one_sample_for_all_seeds_only_the_second_pairs_are_trained(here):
    study = changed("frozen.yaml", tokenizer={"resample": False})
    missing = [entry for entry in study.own_scores() if not is_trained(study, entry)]
    assert [entry.labels["tokenizer"] for entry in missing] == ["reversed"] * 9
    planned = snakemake(here, "frozen.yaml", "-n")
    assert (planned["train_pair"], planned["train_twin"]) == (9, 0)


def test_its_parts_need_no_weights_and_their_spans_are_close_to_measured_ones(here):
    parted, whole = changed("parted.yaml", grid={"pairings": ["exact"]}), changed(KEPT)
    planned = snakemake(here, "parted.yaml", "-n")
    assert "gap_table" in planned and "span_tables" in planned
    assert not {*ON_WEIGHTS, "check_trained", "check_random"} & set(planned)

    # The other study has the same cell, and its weights.
    request = next(whole.measurements("spans")).request
    assert request.key == next(parted.measurements("spans")).request.key
    convert_spans(whole)
    assert not whole.store.file(request).exists()
    jobs.make(whole, request)
    converted, measured = (
        pl.DataFrame(study.store.read_rows(request)["spans"]) for study in (parted, whole)
    )
    same = ["length", "spans", "seeds"]
    assert_frame_equal(converted[same], measured[same])
    assert (converted["gap_pct"] - measured["gap_pct"]).abs().max() < 0.02
    assert (converted["se"] / measured["se"]).drop_nulls().is_between(0.8, 1.25).all()


@pytest.mark.deployment
def test_its_parts_give_the_tables(here):
    changed("parted.yaml", grid={"pairings": ["exact"]})
    assert not ON_WEIGHTS & set(snakemake(here, "parted.yaml", "tables"))
    old = Results(STUDY).tables["runs"].filter(corpus="letters", pairing="exact", steps=100)
    new = Results("results/parted").tables
    assert new["runs"][:, : old.width].equals(old) and len(new["spans"]) and len(new["effects"])
    assert_gaps_are_the_logs_of(old, new["gaps"])


def test_the_manuals_configs_and_presets_are_valid(frozen, here, monkeypatch):
    # Other tests leave modules of the same names behind, in their own folders.
    monkeypatch.setattr(sys, "path", [p for p in sys.path if here.parent not in Path(p).parents])
    for name in ("my_losses", "my_models"):
        monkeypatch.delitem(sys.modules, name, raising=False)
    Path("my_losses.py").write_text(examples(frozen, "python", "docs/hypotheses.md")[0])
    Path("my_models.py").write_text(examples(frozen, "python", "docs/own-models.md")[0])
    presets = [f.read_text() for f in frozen.glob("manual/config/*.yaml") if f.stem != "schema"]
    configs = [yaml.safe_load(text) for text in examples(frozen, "yaml") + presets]
    assert len(configs) == 35
    for config in configs:
        assert Study(config, Fingerprints(read_text=False)).own_scores()


def test_the_manuals_python_runs_on_a_crossed_study(frozen, local, tmp_path):
    assert Results(local / "results/smoke").tables["runs"]["pairing"][0] == "crossed"
    (tmp_path / "results").mkdir()
    (tmp_path / "results/default").symlink_to(local / "results/smoke")
    blocks = examples(frozen, "python", "docs/python.md")
    assert len(blocks) == 3
    with chdir(tmp_path):
        exec("\n".join(blocks), {})
