"""External families, an external tokenizer and published models under Snakemake, on a mock hub."""

import json
import re

import polars as pl
import pytest
import yaml

import external
import hub
import smoke
from jobs import changed
from reversal_invariance import Results

pytestmark = pytest.mark.deployment

CONFIG = changed(
    external.STUDY,
    tokenizer={"pretrained": "org/gpt2"},
    pretrained=[{"name": "small", "model": "org/gpt2"}],
)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    external.publish(folder := tmp_path_factory.mktemp("gpt2"), "gpt2", external.byte_level())
    files = {file.name: file.read_bytes() for file in folder.iterdir()}
    with hub.serve({"org/gpt2": files, "org/gated": files, "mirror/gpt2": files}) as server:
        yield server


def snakemake(folder, server, *arguments, succeeds=True, **changes):
    """With no `server`, there is no network."""
    (folder / "my_models.py").write_text(external.MY_MODELS)
    (config := folder / "tiny.yaml").write_text(yaml.safe_dump(changed(CONFIG, **changes)))
    environment = {"HF_HOME": str(folder / "cache"), "HF_HUB_OFFLINE": str(int(not server))}
    if server:
        environment["HF_ENDPOINT"] = f"http://127.0.0.1:{server.server_port}"
    return smoke.run(
        smoke.command(folder, *arguments, config=config), None, succeeds, **environment
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory, server, spare_random_checks):
    """The models are fetched and scored first. The rest then needs only the tokenizer."""
    folder = tmp_path_factory.mktemp("families")
    assert "rule train_" not in snakemake(folder, server, "pretrained")
    spare_random_checks(folder, CONFIG)
    assert "rule score_pretrained" not in snakemake(folder, server)
    return folder


def test_each_family_is_one_cell_and_every_model_feeds_the_claims(folder):
    tables = Results(folder / "results/tiny").tables
    assert tables["gaps"]["family", "positions", "reversal"].rows() == [
        (family, None, "token") for family in ("transformers", "lstm", "my_models:Convolution")
    ]
    claim = tables["claims"].filter(claim="invariance-mirrored").row(0, named=True)
    assert claim["verdict"] == "holds"
    assert claim["evidence"].endswith("Also checked on: llama, lstm, mine, the published small.")
    assert tables["tokenizers"]["vocab_size"].item() == 330
    assert "pretrained_divergence.csv" in (folder / "results/tiny/report.html").read_text()
    snakemake(
        folder, None, record := "results/tiny/runs/sotu/shared/lstm/own/context16/seed0/run.json"
    )
    assert json.loads((folder / record).read_text())["identity"]["architecture"]["family"] == "lstm"


def test_a_mirror_need_not_say_why_it_lacks_an_optional_file(tmp_path, server):
    changes = {
        "pretrained": [{"name": "m", "model": "mirror/gpt2"}],
        "tokenizer": {"pretrained": None},
    }
    snakemake(tmp_path, server, "pretrained", "--until", "download", **changes)
    (manifest,) = tmp_path.glob("results/tiny/store/downloads/*/manifest.json")
    assert "model.safetensors" in json.loads(manifest.read_text())["files"]


def test_the_revisions_are_recorded(folder):
    results = folder / "results/tiny"
    whole, own = (
        json.loads((results / f"provenance{suffix}.json").read_text())
        for suffix in ("", "-pretrained")
    )
    for (entry,) in (whole["tokenizers"], whole["pretrained"], own["pretrained"]):
        assert (entry["source"], entry["revision"]) == ("org/gpt2", hub.COMMIT)
    assert set(pl.read_csv(results / "tables/pretrained.csv")["revision"]) == {hub.COMMIT}


def test_the_manuals_export_runs(folder, tmp_path, monkeypatch):
    (tmp_path / "results").mkdir()
    (tmp_path / "results/families").symlink_to(folder / "results/tiny")
    monkeypatch.chdir(tmp_path)
    exec(external.EXPORT_EXAMPLE.replace('size="small"', 'size="llama"'), {})
    assert "reverse the ids" in (tmp_path / "backward/README.md").read_text()


def test_a_finished_study_needs_no_network_and_another_sample_only_the_cache(folder):
    assert "Nothing to be done" in snakemake(folder, None)
    planned = snakemake(folder, None, "pretrained", "-n", evaluation={"pretrained_windows": 3})
    assert "rule score_pretrained" in planned and "rule download" not in planned


@pytest.mark.parametrize(
    "entry, context, online, message",
    [
        ({"model": "org/typo"}, 16, True, "the hub has no such model"),
        ({"model": "org/gated"}, 16, True, "is gated"),
        ({"model": "org/gpt2", "revision": "absent"}, 16, True, "has no revision absent"),
        ({"model": "org/gpt2"}, 2048, True, "reads at most 1024 tokens"),
        ({"model": "org/gpt2"}, 16, False, "Check the name and the network"),
    ],
)
def test_a_model_that_cannot_be_had_stops_the_study_before_any_job(
    tmp_path, server, entry, context, online, message
):
    changes = {"pretrained": [{"name": "m"} | entry], "grid": {"contexts": [context]}}
    changes["tokenizer"] = {"pretrained": None}
    output = snakemake(tmp_path, server if online else None, succeeds=False, **changes)
    assert re.search(f"^Error: .*{message}", output, re.M) and "Traceback" not in output
    assert not (tmp_path / "results").exists()


def test_a_published_model_that_another_machine_scored_is_not_fetched(folder, tmp_path):
    snakemake(folder, None, part := "results/tiny/parts/1-of-1.zip")
    (tmp_path / part).parent.mkdir(parents=True)
    (folder / part).rename(tmp_path / part)
    assert "rule download" not in snakemake(tmp_path, None, "pretrained")
    table = "results/tiny/tables/pretrained.csv"
    assert (tmp_path / table).read_text() == (folder / table).read_text()
