"""Keeps the lists that live in two places in step, and the stages apart."""

import re
import subprocess
import sys
import tomllib

import jsonschema
import pytest
import yaml

from reversal_invariance.config.loading import schema
from reversal_invariance.config.manual import generated
from reversal_invariance.corpus.packages import PACKAGES
from reversal_invariance.corpus.settings import REVERSALS
from reversal_invariance.corpus.synthetic.register import KINDS
from reversal_invariance.imports import TENSORBOARD, TRANSFORMERS, load
from reversal_invariance.measurement.register import MEASUREMENTS
from reversal_invariance.models.register import FAMILIES, SCHEMES
from reversal_invariance.report.figures.register import FIGURES
from reversal_invariance.report.latex import VIEWS
from reversal_invariance.tokenization.pairings import PAIRINGS
from reversal_invariance.tokenization.settings import PAIRINGS_OF_REVERSAL
from reversal_invariance.training.objectives.register import OBJECTIVES
from reversal_invariance.verdicts.register import LATEX_TABLES, TABLES
from samples import ROOT


def sections(page):
    """The names in code under each heading, that heading included."""
    parts = re.split(r"^(?=## )", (ROOT / page).read_text(), flags=re.M)
    return {
        part.partition("\n")[0]: set(re.findall(r"\w+", " ".join(re.findall(r"`(.+?)`", part))))
        for part in parts
    }


def test_what_is_registered_exists():
    for register in (FIGURES, MEASUREMENTS, FAMILIES, SCHEMES, OBJECTIVES, KINDS, PACKAGES):
        assert all(callable(load(unit.place)) for unit in register.values())
    assert tuple(PAIRINGS_OF_REVERSAL) == REVERSALS
    assert set().union(*PAIRINGS_OF_REVERSAL.values()) == set(PAIRINGS)
    assert tuple(VIEWS) == LATEX_TABLES


def test_the_schema_the_default_config_and_the_tables_of_keys_are_current():
    for file, text in generated(ROOT / "config").items():
        assert file.read_text() == text, "run `make manual`"


def test_every_key_has_a_row_or_a_heading_of_its_own():
    page = (ROOT / "config/README.md").read_text()
    listed = re.findall(r"^(?:\| |#+ )`([\w.]+)`", page, re.M)
    keys = {key for node in [schema(), *schema()["$defs"].values()] for key in node["properties"]}
    # A sweep's `corpora` shares its name, and the `weights` of `losses` are explained in that row.
    assert keys - {part for name in listed for part in name.split(".")} == {"weights"}


def test_every_column_is_explained_under_its_own_table():
    found = sections("docs/tables.md")
    everywhere = found["# Tables and files"]
    for table, columns in TABLES.items():
        heading = next((h for h in found if f"`{table.removesuffix('_runs')}.csv`" in h), None)
        assert heading, f"docs/tables.md needs a heading with `{table}.csv`"
        assert set(columns) - found[heading] - everywhere == set(), table


def test_every_figure_and_reported_table_has_a_caption():
    for kind, names in {"figures": FIGURES, "tables": TABLES.keys() - {"learning_rates"}}.items():
        assert {file.stem for file in ROOT.glob(f"workflow/report/{kind}/*.rst")} == set(names)


def test_the_generated_schema_takes_every_preset_and_refuses_a_mistake():
    validator = jsonschema.Draft202012Validator(
        yaml.safe_load((ROOT / "config/schema.yaml").read_text())
    )
    for file in ROOT.glob("config/*.yaml"):
        assert validator.is_valid(yaml.safe_load(file.read_text())) == (file.stem != "schema")
    assert not validator.is_valid({"grid": {"positions": ["rope"]}})


def test_conda_and_pip_pin_the_same_versions():
    pins = set((ROOT / "requirements.txt").read_text().lower().split())
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert {re.sub(r"\[.*\]", "", pin) for pin in project["dependencies"]} <= pins
    assert project["optional-dependencies"] == {
        "tensorboard": [TENSORBOARD],
        "transformers": [TRANSFORMERS],
    }
    assert {TENSORBOARD, TRANSFORMERS} <= pins
    assert not [
        file
        for file in [*ROOT.glob("envs/*"), ROOT / "requirements.txt"]
        if "://" in file.read_text()
    ]
    on_pypi = {"pytorch-cpu": "torch", "matplotlib-base": "matplotlib"}
    for env in (ROOT / "envs").glob("*.yaml"):
        for name, version in re.findall(r"([\w-]+)(?:\[\w+\])?==?([\d.]+)", env.read_text()):
            assert name == "python" or f"{on_pypi.get(name, name)}=={version}" in pins


@pytest.mark.parametrize(
    "code, unwanted",
    [
        ("import plot", {"torch", "tokenizers", "datasets"}),
        ("import score, verify_random", {"polars", "datasets", "snakemake", "transformers"}),
        (
            "import measure, reversal_invariance.measurement.losses",
            {"torch", "tokenizers", "pyarrow"},
        ),
        ("import collect, report, redraw", {"torch", "tokenizers", "fsspec", "regex", "yaml"}),
        ("from reversal_invariance.training import pair", {"pydantic", "tokenizers", "polars"}),
        ("import plan", {"torch", "polars", "tokenizers", "yaml", "snakemake"}),
        ("import describe, publish", {"numpy", "polars", "yaml", "snakemake"}),
        ("import reversal_invariance.cli.options", {"numpy", "pydantic", "snakemake"}),
        ("import pool", {"torch", "tokenizers", "datasets"}),
        ("import train", {"polars", "datasets", "snakemake", "seaborn", "transformers", "rich"}),
        (
            "import open_study, pack, provenance, prune, show, reversal_invariance.upgrade.start",
            {"torch", "numpy", "polars", "tokenizers", "pyarrow", "huggingface_hub"},
        ),
    ],
)
def test_a_stage_loads_only_its_own_dependencies(code, unwanted):
    setup = f"import sys; sys.path[:0] = {[str(ROOT / 'src'), str(ROOT / 'workflow/scripts')]}"
    command = [sys.executable, "-c", f"{setup}; {code}; print(*sys.modules)"]
    assert not unwanted & set(subprocess.check_output(command, text=True).split())


def test_imports_run_one_way_in_the_order_that_the_manual_gives():
    order = re.findall(r"^\| `(\w+)/` \|", (ROOT / "docs/architecture.md").read_text(), re.M)
    package = ROOT / "src/reversal_invariance"
    assert set(order) == {file.parent.name for file in package.glob("*/__init__.py")}
    for file in package.rglob("*.py"):
        owner = file.relative_to(package).parts[0]
        allowed = order[: order.index(owner) + 1] if owner in order else []
        used = set(re.findall(r"from reversal_invariance\.(\w+)", file.read_text()))
        assert used & set(order) <= set(allowed), file


def test_every_link_in_the_manual_leads_somewhere():
    for page in [ROOT / "README.md", ROOT / "config/README.md", *ROOT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
                anchors = [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
                assert anchor in anchors, (page, anchor)
