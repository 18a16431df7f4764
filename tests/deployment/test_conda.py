"""`--sdm conda`, with real environments."""

import json

import polars as pl
import polars.selectors as cs
import pytest
from polars.testing import assert_frame_equal

import external
import smoke
from samples import ROOT

pytestmark = pytest.mark.deployment

UNTRAINED = ("corpora", "tokenizers", "violations", "convergence", "entropy", "patterns")


def assert_tables_agree(theirs, ours):
    """conda-forge's torch rounds differently, and training magnifies that.

    So losses may differ by 0.1%, and the gap, which is in percent of them, by 0.1.
    `seeds_needed` is an integer, but follows the gaps' spread over seeds and over the text.
    """
    assert all(theirs[name] == ours[name] for name in UNTRAINED)
    for name in ours:
        one, other = (
            pl.read_csv(found[name].encode(), infer_schema_length=None) for found in (theirs, ours)
        )
        labels = ~cs.float() & ~cs.matches("evidence|seeds_needed")
        assert_frame_equal(one.select(labels), other.select(labels))
        losses = cs.float() & cs.matches("bits_per_byte|^loss$")
        assert_frame_equal(one.select(losses), other.select(losses), rel_tol=1e-3)
        if name == "gaps":
            for column in ("gap_pct", "sd_pct", "text_se_pct"):
                assert (one[column] - other[column]).abs().max() < 0.1, column


def test_another_seed_would_not_agree(local):
    ours = smoke.tables(local)
    runs = pl.read_csv(ours["runs"].encode())
    swapped = runs.with_columns(
        pl.col("bits_per_byte").reverse().over("corpus", "tokenizer", "direction")
    )
    with pytest.raises(AssertionError, match="bits_per_byte"):
        assert_tables_agree(ours | {"runs": swapped.write_csv()}, ours)


def test_the_smoke_study_runs_in_its_envs_and_agrees_with_the_local_one(local, tmp_path):
    envs = ROOT / ".snakemake/conda"
    log = smoke.run(smoke.command(tmp_path, "--sdm", "conda", "--conda-prefix", envs))
    assert log.count("Activating conda environment") == log.count("Finished jobid") - 1
    assert_tables_agree(smoke.tables(tmp_path), smoke.tables(local))
    theirs, ours = (
        json.loads((folder / "results/smoke/provenance.json").read_text())
        for folder in (tmp_path, local)
    )
    assert "pytest" in ours["packages"] and "pytest" not in theirs["packages"]
    for jobs in ("corpus_jobs", "training_jobs"):
        for name, version in theirs[jobs][0]["packages"].items():
            assert version.split("+")[0] == ours["packages"][name].split("+")[0]


def test_external_models_take_the_env_with_transformers(tmp_path):
    smoke.run(external.study_in(tmp_path / "local"))
    options = ("--sdm", "conda", "--conda-prefix", ROOT / ".snakemake/conda")
    log = smoke.run(external.study_in(tmp_path / "conda", *options))
    assert "envs/transformers.yaml" in smoke.run(
        external.study_in(tmp_path / "listed", *options, "--list-conda-envs")
    )
    assert log.count("Activating conda environment") > 5
    ours, theirs = (external.losses_in(tmp_path / name) for name in ("local", "conda"))
    assert theirs == pytest.approx(ours, rel=1e-3)
