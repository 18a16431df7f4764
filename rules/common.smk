# Checks the config, and defines the paths and params that the rules share.

import json
import sys
from contextlib import nullcontext, suppress
from dataclasses import asdict, is_dataclass
from pathlib import Path

ROOT = Path(str(workflow.current_basedir)).resolve().parent
SCRIPTS = ROOT / "workflow" / "scripts"
sys.path.insert(0, str(ROOT / "src"))

from reversal_invariance.corpus.settings import DIRECTIONS, SPLITS
from reversal_invariance.errors import StudyError
from reversal_invariance.layout import CELL, FIGURES, STUDY_TABLES, Layout
from reversal_invariance.layout import HYPOTHESES, HYPOTHESIS_FIGURES, tables_of
from reversal_invariance.study.design import Cell, Study
from reversal_invariance.study.digest import files_digest, modules_of, stamp
from reversal_invariance.study.experiments import Experiments, Run
from reversal_invariance.study.inputs import local_files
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
measured_texts = [corpus for corpus in study.measured if corpus in study.texts]
study_figures = [*(FIGURES if study.seeds else ())]
study_figures += [figure for name in study.hypotheses for figure in HYPOTHESIS_FIGURES[name]]
used_manifests = expand(
    paths.manifest,
    corpus=study.measured or (study.texts if "objectives" in study.hypotheses else []),
)
study_tables = STUDY_TABLES + [table for name in study.hypotheses for table in tables_of(name)]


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
    return as_json(cell_of(wildcards)._asdict() | {"reversal": unit_of(wildcards)})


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


def examined(runs):
    return [paths.examined.format(**run._asdict()) for run in runs]


def text_windows(wildcards):
    if wildcards.task != "text":
        return []
    corpus, context = wildcards.condition, config["objectives"]["text"]["context"]
    names = {"corpus": corpus, "pairing": study.pairings(corpus)[-1], "context": context}
    return [paths.windows().format(**names), *expand(rules.cut_windows.output.splits, **names)]


def unit_of(wildcards):
    return study.units[wildcards.corpus]


def shared_tokenizer(wildcards):
    """Only token reversal needs a tokenizer before it can reverse."""
    path = paths.tokenizer("forward").format(corpus=wildcards.corpus, pairing="shared")
    return [path] if unit_of(wildcards) == "token" else []


def every_pairing(pattern):
    return [
        pattern.format(corpus=corpus, pairing=pairing)
        for corpus in measured_texts
        for pairing in study.pairings(corpus)
    ]


def every_seed(pattern):
    return lambda wildcards: expand(pattern, seed=study.seeds[cell_of(wildcards)], **wildcards)


def counted_tokenizer(wildcards):
    pairing = study.pairings(wildcards.corpus)[-1]
    path = paths.tokenizer("forward").format(corpus=wildcards.corpus, pairing=pairing)
    return [path] if wildcards.unit == "token" else []


def every_count():
    return [
        paths.kgrams.format(corpus=corpus, unit=unit)
        for corpus in study.measured
        for unit in study.counted_units(corpus)
    ]


def every_cell(pattern, without=()):
    return [pattern.format(**cell._asdict()) for cell in study.seeds if cell.corpus not in without]


def every_pair(pattern, cells=study.seeds):
    return [
        pattern.format(**cell._asdict(), seed=seed) for cell in cells for seed in study.seeds[cell]
    ]


def every_trial():
    return [
        paths.trial.format(**cell._asdict(), factor=factor)
        for cell in study.tuning_cells()
        for factor in config["learning_rate_factors"]
    ]


def reported(path, category):
    """A table or figure that the report shows, with the caption that bears its name."""
    file = Path(path)
    return report(
        path,
        caption=f"../workflow/report/{file.parent.name}/{file.stem}.rst",
        category=category,
        labels={"name": file.stem},
    )


def tables(*names):
    return [reported(paths.table(name), "Tables") for name in names]


def pictures(names):
    return [reported(paths.figure(name, "png"), "Figures") for name in names]


def beside_pictures(names):
    return [paths.figure(name, kind) for name in names for kind in ("pdf", "csv")]


def results_of(experiment):
    """Where the study is that experiment alone, its report and claims come with it."""
    figures = [paths.figure(name, "png") for name in HYPOTHESIS_FIGURES[experiment]]
    return figures + ([paths.report] if config["experiments"] == [experiment] else [])
