# Checks the config, and defines the params that the rules share.

import json
import sys
from contextlib import nullcontext, suppress
from dataclasses import asdict, is_dataclass
from pathlib import Path

ROOT = Path(str(workflow.current_basedir)).resolve().parent
SCRIPTS = ROOT / "workflow" / "scripts"
sys.path.insert(0, str(ROOT / "src"))

from reversal_invariance.corpus.settings import DIRECTIONS, SPLITS
from reversal_invariance.digest import files_digest, modules_of
from reversal_invariance.errors import StudyError
from reversal_invariance.layout import CELL, Layout
from reversal_invariance.study.design import Cell, Study
from reversal_invariance.study.experiments import Experiments, Run
from reversal_invariance.study.inputs import local_files, stamp
from reversal_invariance.study.provenance import workflow_digest
from reversal_invariance.study.schema import resolve

try:
    config.update(resolve(config, ROOT / "config"))
    study = Study(config)
    experiments = Experiments(study)
    # A plan can be made before the text is at hand. Snakemake tells a Snakefile no targets.
    with suppress(StudyError) if "plan" in sys.argv else nullcontext():
        source_files = local_files(study.sources.values())
except StudyError as error:
    sys.exit(f"Error in the config: {error}")

paths = Layout(study.name)
CAPTIONS = files_digest((ROOT / "workflow" / "report").rglob("*.*"))


wildcard_constraints:
    corpus="[^/]+",
    pairing="[a-z]+",
    size="[^/]+",
    positions="[a-z]+",
    context=r"\d+",
    seed=r"\d+",
    unit="[a-z]+",
    task="[a-z-]+",
    condition="[^/]+",
    objective="[^/]+",
    weight="[^/]+",


def code(script):
    """As a param, this reruns a rule when its script or a module behind it changes."""
    return files_digest(modules_of(SCRIPTS / f"{script}.py"))


def as_json(value):
    return json.dumps(asdict(value) if is_dataclass(value) else value)


def fixed(settings):
    """Settings as a param. A function, since Snakemake would read braces as wildcards."""
    text = as_json(settings)
    return lambda wildcards: text


def cell_of(wildcards):
    return Cell(*(kind(wildcards[key]) for key, kind in CELL.items()))


def cell_labels(wildcards):
    return as_json(study.job(cell_of(wildcards), 0).labels)


def evaluation_of(wildcards):
    return as_json(study.schedule(cell_of(wildcards))[1])


def job_of(wildcards):
    """A rate trial takes its cell's first seed."""
    cell = cell_of(wildcards)
    return as_json(study.job(cell, int(wildcards.get("seed", study.seeds[cell][0]))))


def planned_cells(wildcards):
    jobs = {cell: study.job(cell, 0) for cell in study.seeds}
    return [
        as_json(job.labels | {"recipe": job.architecture.recipe, "seeds": study.seeds[cell]})
        for cell, job in jobs.items()
    ]


def run_of(wildcards):
    return Run(*(wildcards[key] for key in Run._fields[:-1]), int(wildcards.seed))


def unit_of(wildcards):
    return study.units[wildcards.corpus]
