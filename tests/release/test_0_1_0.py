"""A study that release 0.1.0 made, and the examples in its manual."""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import polars as pl
import pytest
import yaml
from archives import CELL as KEYS
from archives import examples, log_gaps, unpack
from polars.testing import assert_frame_equal

import jobs
import smoke
from reversal_invariance import Results
from reversal_invariance.config.loading import resolve
from reversal_invariance.errors import StudyError
from reversal_invariance.store.digest import sha256_of
from reversal_invariance.store.files import read_record, write_record
from reversal_invariance.study.design import Study
from reversal_invariance.study.fingerprints import Fingerprints
from samples import ROOT

STUDY = Path("results/frozen")
CELL = STUDY / "runs/sotu/exact/tiny/rotary/context16"
# Copied from the release's records. The other tables are measured again, so rounding can differ.
CARRIED = ("runs", "curves", "twins", "learning_rates", "objectives_runs", "reversal_curse_runs")
# Gaps are logs now, and their intervals cover the test text too. These columns follow from that.
INTERVAL = ["gap_pct", "ci_low", "ci_high"]
BY_DF = ["ci_low", "ci_high", "df"]
OF_GAPS = {
    "gaps": [*INTERVAL, "sd_pct", "detectable_pct", "seeds_needed"],
    "null": [*INTERVAL, "sd_pct"],
    "bands": INTERVAL,
    "pairings": [*INTERVAL, "exact_gap_pct", "added_pct"],
    "window_gaps": INTERVAL,
}


@pytest.fixture(scope="module")
def frozen(tmp_path_factory):
    return unpack("0.1.0", tmp_path_factory.mktemp("frozen"))


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(unpack("0.1.0", tmp_path))
    return tmp_path


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    """The folder after a run, what that run printed, and the files of weights before it."""
    folder = unpack("0.1.0", tmp_path_factory.mktemp("upgraded"))
    shutil.rmtree(folder / ".snakemake")
    weights = {f: (f.stat().st_ino, f.read_bytes()) for f in folder.glob("**/seed?/*.safetensors")}
    return folder, smoke.run(smoke.command(folder, config=folder / "frozen.yaml")), weights


def study(**changes):
    return Study(jobs.changed(yaml.safe_load(Path("frozen.yaml").read_text()), **changes))


def adopted(study):
    migrate_if_needed(study)
    return [Path(study.store.rows(e.request, e.seed)).exists() for e in study.own_scores()]


def test_it_opens_as_it_is(frozen):
    results = Results(frozen / STUDY)
    for file in frozen.glob(f"{STUDY}/tables/*.csv"):
        assert results.tables[file.stem].write_csv() == file.read_text()
    for row in results.tables["runs"].filter(pl.col("corpus") != "ring").to_dicts():
        documents = pl.read_parquet(frozen / STUDY / "corpora" / row["corpus"] / "forward")
        text = " ".join(documents.filter(split="test")["text"])
        model = results.model(
            **{key: row[key] for key in ("corpus", "pairing", "seed", "direction")}
        )
        assert model.score(text) == pytest.approx(row["bits_per_byte"], rel=0.04)


def test_its_weights_are_refused_a_tokenizer_that_is_not_theirs(here):
    shutil.copytree(
        STUDY / "tokenizers/sotu/symmetric", STUDY / "tokenizers/sotu/exact", dirs_exist_ok=True
    )
    with pytest.raises(StudyError, match="is not the tokenizer of"):
        Results(STUDY).model()
    shutil.rmtree(".snakemake")
    found = adopted(study())
    assert not any(found[:3]) and any(found[3:])


@pytest.mark.parametrize("is_misread", [False, True])
def test_runs_on_a_tsv_file_are_taken_only_if_it_was_read_rightly(here, is_misread):
    """The stored documents stand for what that release made of the file."""
    texts = pl.read_ndjson("letters.jsonl").select("body")
    texts.slice(int(is_misread)).write_csv("letters.tsv", separator="\t")
    manifest = read_record(path := STUDY / "corpora/letters/manifest.json")
    manifest["source"]["path"] = "letters.tsv"
    write_record(path, manifest | {"files": {"letters.tsv": sha256_of(Path("letters.tsv"))}})
    config = Path("frozen.yaml")
    config.write_text(config.read_text().replace("letters.jsonl", "letters.tsv"))
    runs = zip(study().own_scores(), adopted(study()), strict=True)
    taken = {is_taken for entry, is_taken in runs if entry.labels.get("corpus") == "letters"}
    assert taken == {not is_misread}


def test_it_runs_on_with_nothing_trained_and_its_weights_untouched(upgraded):
    folder, output, weights = upgraded
    assert not re.search(r"rule (train_pair|train_twin|train_on_task|cut_windows)", output)
    assert sorted(jobs.weights_in(folder).values()) == sorted(weights.values())
    assert all(file.read_bytes() == data for file, (_, data) in weights.items())
    assert "Nothing to be done" in smoke.run(smoke.command(folder, config=folder / "frozen.yaml"))


def test_its_numbers_and_columns_stay(frozen, upgraded):
    old, new = (Results(folder / STUDY).tables for folder in (frozen, upgraded[0]))
    assert set(old) <= set(new)
    for name, table in old.items():
        found = new[name][:, : table.width]
        if name in CARRIED:
            assert found.equals(table), name
        else:
            assert found.columns == table.columns
            if name == "divergence":
                # An estimate from several seeds' models has fewer degrees of freedom now.
                interval = pl.when(pl.col("seeds").fill_null(1) == 1).then(pl.col(*BY_DF))
                found, table = found.with_columns(interval), table.with_columns(interval)
            kept = pl.exclude("evidence", *OF_GAPS.get(name, ()))
            assert_frame_equal(found.select(kept), table.select(kept), rel_tol=1e-3, abs_tol=1e-8)
    for file in frozen.glob(f"{STUDY}/latex/*"):
        texts = [
            (folder / file.relative_to(frozen)).read_text() for folder in (frozen, upgraded[0])
        ]
        if file.stem == "gaps":
            # It has those numbers, and gains a sixth column, which names the effect.
            texts[1] = re.sub(r"^((?:[^&\n]*&){5})[^&\n]*&", r"\1", texts[1], flags=re.M)
            texts[1] = texts[1].replace("{l", "{", 1)
            texts = [re.sub(r"(\+|\$-\$)\d+\.\d+", "", text) for text in texts]
        assert texts[0] == texts[1]


def test_its_gaps_become_the_logs_of_its_losses(frozen, upgraded):
    old, new = (Results(folder / STUDY).tables for folder in (frozen, upgraded[0]))
    gaps = log_gaps(old["runs"])
    assert_frame_equal(new["gaps"][gaps.columns], gaps)
    bands = log_gaps(old["curves"], "step")
    assert_frame_equal(new["bands"][bands.columns], bands)
    twins = old["twins"].with_columns(direction=pl.lit("reversed"))
    firsts = old["runs"].filter(direction="forward").join(twins, [*KEYS, "seed"], "semi")
    null = log_gaps(pl.concat([firsts, twins], how="diagonal"))
    assert_frame_equal(new["null"][null.columns], null)
    exact, standard = log_gaps(old["runs"].filter(corpus="sotu", seed=0))["gap_pct"]
    assert new["pairings"]["gap_pct", "exact_gap_pct", "added_pct"].row(0) == pytest.approx(
        (standard, exact, standard - exact)
    )
    # The release kept only the mean of these ratios. Its log is at least the mean of their logs.
    excess = 100 * (old["window_gaps"]["gap_pct"] / 100).log1p() - new["window_gaps"]["gap_pct"]
    assert excess.is_between(-0.01, 0.5).all()


def test_its_documented_paths_stay(frozen, upgraded):
    patterns = [
        *("tables/*", "figures/*", "latex/*", "*.json", "experiments/*.csv", "corpora/**/*.*"),
        *(f"tokenizers/*/*/{name}.json" for name in ("forward", "reversed", "alignment")),
        *("runs/**/seed?/*.safetensors", "runs/**/metrics.json"),
    ]
    for pattern in patterns:
        files = [file.relative_to(frozen) for file in (frozen / STUDY).glob(pattern)]
        assert files and all((upgraded[0] / file).exists() for file in files), pattern
    for file in [
        CELL / "seed1/metrics.json",
        *(STUDY / f"corpora/letters/{n}.json" for n in ("manifest", "reversal")),
    ]:
        old, new = (json.loads((folder / file).read_bytes()) for folder in (frozen, upgraded[0]))
        for key, value in old.items():
            if key in ("runs", "curves"):
                assert all(a.items() <= b.items() for a, b in zip(value, new[key], strict=True))
            elif key not in ("source", "corpora"):
                assert new[key] == value


def test_an_unfinished_study_is_known_by_snakemakes_notes(here):
    shutil.rmtree(STUDY / "tables")
    (STUDY / "config.json").unlink()
    for changes in [{"training": {"learning_rate_scale": 2}}, {"version": 2}]:
        assert not any(adopted(study(**changes)))
    for changes in [{"split": {"seed": 1}}, {"tokenizer": {"training_mb": 1}}]:
        assert not any(adopted(study(**changes))[:4])
    assert all(adopted(study()))


def test_without_those_notes_or_tables_no_run_is_taken_on_trust(here):
    shutil.rmtree(".snakemake")
    shutil.rmtree(STUDY / "tables")
    assert not any(adopted(study()))


def test_a_changed_config_keeps_the_old_runs_under_their_own_settings(here):
    shutil.rmtree(".snakemake")
    assert not any(adopted(study(training={"learning_rate_scale": 2})))
    assert all(adopted(study()))


def test_a_run_of_other_steps_that_the_release_pooled_is_left_out(here):
    """As when its `.snakemake` was deleted, and `steps` then changed."""
    shutil.rmtree(".snakemake")
    config = json.loads((STUDY / "config.json").read_bytes())
    config["training"]["steps"] = 200
    (STUDY / "config.json").write_text(json.dumps(config))
    longer = study(training={"steps": 200})
    assert "never pooled" in migrate_if_needed(longer) and not any(adopted(longer)[:5])


@pytest.mark.parametrize("name", ["metrics.json", "forward.safetensors"])
def test_a_damaged_file_is_named(here, name):
    file = CELL / "seed1" / name
    file.write_bytes(file.read_bytes()[:-100])
    with pytest.raises(StudyError, match=f"{file} is damaged"):
        adopted(study())


def test_its_checkpoint_resumes_and_a_larger_test_sample_trains_no_pair(here, capsys):
    more = study(sweeps=[{"corpora": ["sotu"], "seeds": [3]}], evaluation={"test_windows": 99})
    migrate_if_needed(more)
    jobs.make(more, more.cells[0].scores, 0)
    assert "done" not in capsys.readouterr().err
    same = study(sweeps=[{"corpora": ["sotu"], "seeds": [3]}])
    shutil.rmtree(same.store.checkpoints)
    migrate_if_needed(same)
    jobs.make(same, same.cells[0].scores, 3)
    assert "forward.safetensors resumes at step 100" in capsys.readouterr().err


def test_a_config_with_no_version_keeps_the_defaults_of_the_release(frozen):
    def assert_within(old, new):
        for key, value in old.items():
            assert_within(value, new[key]) if isinstance(value, dict) else None
            assert isinstance(value, dict) or new[key] == value, key

    old = yaml.safe_load((frozen / "manual/config/config.yaml").read_text())
    assert_within(old, resolve({}))
    assert resolve({}) == resolve(old) and resolve({})["training"]["schedule"] == "fitted"


def test_the_manuals_configs_and_presets_are_valid(frozen, here):
    (objective,) = examples(frozen, "python", "docs/hypotheses.md")
    Path("my_losses.py").write_text(objective)
    presets = [f.read_text() for f in frozen.glob("manual/config/*.yaml") if f.stem != "schema"]
    configs = [yaml.safe_load(text) for text in examples(frozen, "yaml") + presets]
    assert len(configs) == 15
    for config in configs:
        assert Study(config, Fingerprints(read_text=False)).own_scores()
    trained = jobs.tiny(
        version=1, training=next(c for c in configs if "my_losses" in str(c))["training"]
    )
    assert jobs.scored(trained)[0]["runs"][0]["term"] > 0


@pytest.mark.parametrize("state", ["as it is", "after a run"])
def test_the_manuals_python_runs(frozen, upgraded, tmp_path, monkeypatch, state):
    (tmp_path / "results").mkdir()
    (tmp_path / "results/default").symlink_to(
        (frozen if state == "as it is" else upgraded[0]) / STUDY
    )
    monkeypatch.chdir(tmp_path)
    blocks = examples(frozen, "python", "docs/python.md")
    assert len(blocks) == 3
    exec("\n".join(blocks), {})


def test_the_manuals_targets_and_its_slurm_profile_still_work(frozen, here):
    """deployment/test_installation.py runs its examples of installing, and of use as a module."""
    text = "".join(file.read_text() for file in frozen.glob("manual/**/*.md"))
    named = set(re.findall(r"snakemake ([a-z_]+)[ `]", text)) | {
        "train",
        "verify",
        "tables",
        "figures",
    }
    assert {"plan", "publish", "incomplete", "reasoning_order"} < named
    files = re.findall(r"`((?:tokenizers|measurements)/debian/\S+)`", text)
    files += re.findall(r"results/large/(windows/\S+)", text)
    assert len(files) == 4
    targets = [*named, *(f"{STUDY}/{file}".replace("debian", "sotu") for file in files)]
    resources = shlex.split(
        "--set-resources check_trained:slurm_partition=cards try_learning_rate:gpu=1"
    )
    command = [
        sys.executable,
        "-m",
        "snakemake",
        *targets,
        "-n",
        "-s",
        ROOT / "Snakefile",
        *resources,
    ]
    planned = smoke.run([*command, "--configfile", "frozen.yaml"])
    scoring = re.search(r"^rule score_run:.*?resources: (.*?)$", planned, re.M | re.S)
    assert "slurm_partition=cards" in scoring[1]
