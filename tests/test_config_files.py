"""A config as Snakemake's command line hands it over."""

import re
import sys
from pathlib import Path

import pytest
from snakemake.cli import parse_config
from snakemake.settings.types import ConfigSettings

from reversal_invariance.cli.main import main
from reversal_invariance.config.as_written import as_written
from reversal_invariance.config.dotted_keys import nested_entry
from reversal_invariance.corpus.synthetic.kinds import build_process
from reversal_invariance.errors import StudyError
from reversal_invariance.study.design import Study
from samples import ROOT

INPUTS = ROOT / "tests/data/inputs"


@pytest.fixture
def loaded(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("good.jsonl").write_bytes((INPUTS / "good.jsonl").read_bytes())

    def load(*texts, options=()):
        files = [tmp_path / f"{index}.yaml" for index in range(len(texts))]
        for file, text in zip(files, texts, strict=True):
            file.write_bytes(text.encode())
        settings = ConfigSettings(parse_config(options), files)
        return Study(as_written(settings.overwrite_config, settings))

    return load


def given(name):
    return (INPUTS / f"{name}.yaml").read_text()


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_value_has_the_type_of_its_key(loaded, saved):
    assert loaded(saved(given("exponent"))).config.statistics.alpha == 0.001
    assert loaded(saved(given("norwegian"))).config.corpora[0].name == "no"
    config = loaded("""
        study: 1e3
        corpora: [{name: 2020-01-01, dataset: on, revision: 0123, streaming: no, credit: ~}]
        training: {steps: 1e3}
        grid: {settings: {training.learning_rate_scale: [5e-1, 1]}}
        sizes: {off: {family: transformers, config: {model_type: x, a: 1e-6, b: '1', c: yes}}}
    """).config
    (source,) = config.corpora
    assert (config.study, config.training.steps) == ("1e3", 1000)
    assert (source.name, source.dataset, source.revision) == ("2020-01-01", "on", "0123")
    assert (source.streaming, source.credit) == (False, None)
    assert config.grid.settings == {"training.learning_rate_scale": [0.5, 1]}
    assert config.sizes["off"].config == {"model_type": "x", "a": 1e-6, "b": "1", "c": True}


def test_the_command_line_sets_nested_values_over_several_files(loaded):
    options = ["tokenizer={vocab_size: 600}", "grid={seeds: [4, 5]}", "statistics={alpha: 1e-2}"]
    files = ("training: {steps: 9}\ngrid: {sizes: [tiny]}", '{"training": {"batch_size": 4}}')
    config = loaded(*files, options=[*options, "study=no", "version=2"]).config
    assert (config.tokenizer.vocab_size, config.statistics.alpha) == (600, 0.01)
    assert (config.grid.seeds, config.grid.sizes, config.study) == ([4, 5], ["tiny"], "no")
    assert (config.training.steps, config.training.batch_size, config.version) == (9, 4, 2)


def test_neither_the_version_nor_the_name_of_a_study_decides_its_runs(loaded):
    def runs(study):
        return [(entry.request.run.key, entry.seed) for entry in study.own_scores()]

    expected = runs(first := loaded("version: 2"))
    assert len(expected) > 24
    for study in (loaded("study: default"), loaded(options=["study=x"])):
        assert runs(study) == expected
        assert study.resolved | {"study": "default"} == first.resolved


def test_dotted_keys_set_what_the_same_keys_set_in_a_file(loaded):
    entries = [
        *("training.steps=20", "training.objective.kind=nll", "grid.seeds=[4, 5]", "study=no"),
        *("statistics.alpha=1e-2", "grid.settings.training.batch_size=[4,8]"),
        *("sizes.settings={layers: 1, heads: 2}", "sizes.settings.width=8", "tokenizer.revision="),
    ]
    start = "training: {steps: 9, max_epochs: 3}\ntokenizer: {revision: a}"
    written = """
        study: no
        training: {steps: 20, max_epochs: 3}
        statistics: {alpha: 0.01}
        grid: {seeds: [4, 5], settings: {training.batch_size: [4, 8]}}
        sizes: {settings: {layers: 1, width: 8, heads: 2}}
    """
    assert loaded(start, options=list(map(nested_entry, entries))).config == loaded(written).config


@pytest.mark.parametrize("text", ["a, b", "it's {x}", "遺伝子 🙂", "a=b", "long " * 40 + "end"])
def test_the_text_of_a_dotted_key_arrives_whole(text):
    assert parse_config([nested_entry(f"tokenizer.path={text}")]) == {"tokenizer": {"path": text}}


@pytest.mark.parametrize(
    "entry, message",
    [
        ("trainng.steps=1", "`trainng` is not a known key. Did you mean `training`?"),
        ("training.step=1", "`training.step` is not a known key. Did you mean `steps`?"),
        ("a=1", "`a` is not a known key"),
        ("corpora[0].max_mb=1", "`corpora` is a list"),
        ("grid.seeds.0=1", 'Give "grid.seeds=[...]"'),
        ("training.steps.more=1", "Set `training.steps` itself"),
        ("training..steps=1", "is not a key"),
        ("grid.seeds=[1,", "put the whole entry in quotes"),
        ("plan", "Put a target before --config"),
    ],
)
def test_a_key_that_cannot_be_set_is_told_why(entry, message):
    with pytest.raises(StudyError, match=re.escape(message)):
        nested_entry(entry)


def test_every_preset_reads_as_snakemake_reads_it():
    for file in ROOT.glob("config/*.yaml"):
        settings = ConfigSettings(configfiles=[file])
        if file.stem != "schema":
            assert as_written(settings.overwrite_config, settings) == settings.overwrite_config


def test_a_config_from_another_snakefile_or_a_template_is_left_alone(loaded):
    settings = ConfigSettings(configfiles=[INPUTS / "duplicate-key.yaml"])
    assert as_written({"study": "mine"}, settings) == {"study": "mine"}
    assert loaded("__use_yte__: true\nnull_cells: ?1 + 1").config.null_cells == 2


@pytest.mark.parametrize("third", ["0.333333", "0.333", "0.33"])
def test_a_rounded_chain_is_the_exact_one(loaded, third):
    source = loaded(given("rounded-chain").replace("0.333333", third)).base.sources["a"].synthetic
    assert source["transitions"] == [pytest.approx([1 / 3] * 3), [0.1, 0.3, 0.6], [0.6, 0.1, 0.3]]
    assert build_process(source)


@pytest.mark.parametrize(
    "text, message",
    [
        (given("duplicate-key"), "`training` is given twice, again on line 4"),
        ('{"grid": {"seeds": [1], "seeds": [2]}}', "`seeds` is given twice"),
        (given("aliases"), "limit of 100,000 values"),
        ("grid: {seeds: &a [*a]}", "limit of 20 levels"),
        ("evaluation: {points: 1e9}", "`evaluation.points` is 1000000000. It must be a whole"),
        ("training: {batch_size: 1e12}", "from 1 to 1000000"),
        ("controls: {batch_size: 1e12}", "from 1 to 1000000"),
        ("training: {steps: 1e-1}", "is 0.1. It must be a whole number"),
        ("statistics: {alpha: '1e-3'}", "It must be a number"),
    ],
    ids=lambda value: value[:24],
)
def test_a_mistake_or_an_excess_is_refused(loaded, text, message):
    with pytest.raises(StudyError, match=re.escape(message)):
        loaded(text)


@pytest.mark.parametrize(
    "text, message",
    [
        (f"grid: {{seeds: {list(range(10**6))}}}", "limit of 1,000,000 bytes"),
        ("a: " + "[" * 5000 + "]" * 5000, "limit of 20 levels"),
        (
            "a0: &a0 {}\n"
            + "".join(f"a{i + 1}: &a{i + 1} {{x: *a{i}, y: *a{i}}}\n" for i in range(40)),
            "limit of",
        ),
        ("a: [1\nb: 2", "line 2"),
    ],
    ids=["seeds", "depth", "aliases", "syntax"],
)
def test_the_command_refuses_what_snakemake_would_choke_on(tmp_path, monkeypatch, text, message):
    (file := tmp_path / "a.yaml").write_text(text)
    monkeypatch.setattr(sys, "argv", ["reversal-invariance", "-c1", "--configfile", str(file)])
    monkeypatch.setattr("os.execv", lambda *_: None)
    with pytest.raises(SystemExit, match=message):
        main()
