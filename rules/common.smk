# Checks the config, and names the files that the rules pass to each other.

import json
import os
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import cache, partial
from operator import attrgetter
from pathlib import Path

import yaml
from snakemake.settings.types import DeploymentMethod

ROOT = Path(str(workflow.current_basedir)).resolve().parent
sys.path.insert(0, str(ROOT / "src"))

from reversal_invariance.verdicts.register import DERIVED, GATHERED, PRETRAINED_NAMES, STUDY_TABLES, tables_of
from reversal_invariance.errors import StudyError
from reversal_invariance.training.experiments.settings import HYPOTHESES
from reversal_invariance.report.figures.register import FIGURES, figures_of
from reversal_invariance.measurement.register import MEASUREMENTS
from reversal_invariance.upgrade.spans import convert_spans, earlier_spans
from reversal_invariance.upgrade.start import migrate_if_needed
from reversal_invariance.store import requests
from reversal_invariance.study import outline
from reversal_invariance.outputs import pruning
from reversal_invariance.outputs import publication
from reversal_invariance.config.as_written import as_written
from reversal_invariance.study.design import Study
from reversal_invariance.study.fingerprints import Fingerprints
from reversal_invariance.outputs.gathering import entries_of, files_read
from reversal_invariance.study.ladders import shorter_rungs
from reversal_invariance.study.merging import merge_parts
from reversal_invariance.study.parts import part_of
from reversal_invariance.study.plan import needed_first
from reversal_invariance.outputs.provenance import workflow_digest
from reversal_invariance.study.readiness import Readiness, needs_transformers
from reversal_invariance.study.soundness import Receipts, check_budgets, check_distinct
from reversal_invariance.outputs.copies import KINDS, view_at, views_of


@contextmanager
def explained(heading="Error in the config"):
    try:
        yield
    except StudyError as error:
        sys.exit(f"{heading}: {error}")


with explained():
    given = as_written(config, workflow.config_settings) or yaml.safe_load(
        (ROOT / "config/config.yaml").read_bytes()
    )
    try:
        study = Study(given)
    except StudyError:
        # A plan can be made before the text is at hand. Snakemake tells a Snakefile no targets.
        if "plan" not in sys.argv:
            raise
        study = Study(given, Fingerprints(read_text=False))
config.update(study.resolved)
paths, store, receipts = study.paths, study.store, Receipts(study)
DEPLOYED = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
readiness = Readiness(store, DEPLOYED)
OUTLINE_RECORD = outline.outline_of(study, workflow_digest(ROOT))
OUTLINE = str(outline.path_of(store, OUTLINE_RECORD))
CLOCK = Path(".snakemake/reversal-invariance/clock")
in_parts = set()

if workflow.is_main_process:
    for remark in study.fingerprints.remarks:
        logger.warning(remark)
    with explained("Error"):
        if note := migrate_if_needed(study):
            logger.warning(note)
        in_parts, notes = merge_parts(study, earlier_spans(study))
        convert_spans(study)
        for note in notes:
            logger.warning(note)
        check_budgets(study)
        check_distinct(study)


wildcard_constraints:
    key=r"[\w-]+(/\d+)?",
    seed=r"\d+",


@cache
def wind_clock():
    CLOCK.parent.mkdir(parents=True, exist_ok=True)
    CLOCK.write_text(str(time.time_ns()))


def again_if(outdated):
    """An input that is newer than every output, if the store shows that a job must run again."""
    if (outdated and workflow.is_main_process) or not CLOCK.exists():
        wind_clock()
    return [str(CLOCK) if outdated else ancient(str(CLOCK))]


def request_of(wildcards):
    with explained("Error"):
        return study.request(wildcards.key)


def as_inputs(request, files, made):
    """The dates of stored files say nothing, so a job whose value is `made` ignores them.

    Otherwise they stay plain, or Snakemake would not go on to this job from one that it reruns.
    """
    if made:
        return list(map(ancient, files))
    if workflow.is_main_process:
        with explained("Error"):
            readiness.check(request)
    return files


def present(inputs):
    """For a result that came in a part. Snakemake would rerun its job after making any input."""
    return list(filter(os.path.exists, inputs))


def stored(*names):
    """The files of those parts of a job's request."""

    def inputs(wildcards):
        request = request_of(wildcards)
        parts = (attrgetter(name)(request) for name in names)
        files = [file for part in parts if part for file in store.files(part)]
        made = all(map(os.path.exists, results := store.files(request)))
        files = as_inputs(request, files, made)
        return present(files) if Path(results[0]) in in_parts else files

    return inputs


def run_inputs(runs, files, results):
    """For a job on these runs and seeds. It is done if any of `results` exists, unless a run is gone."""
    files = list(dict.fromkeys([*files, *(f for run, _ in runs for f in store.sources_of(run))]))
    with explained("Error"):
        if any(receipts.is_void(run, seed) for run, seed in runs):
            return [*files, *again_if(True)]
    return as_inputs(runs[0][0], files, any(map(os.path.exists, results)))


@cache
def rungs():
    return shorter_rungs(study)


def training_inputs(wildcards):
    run, seed = request_of(wildcards), int(wildcards.seed)
    # Parts and release 0.1.0 leave scores without weights, which need no receipt.
    scores = [store.rows(request, seed) for request in study.scores_of[run.key]]
    results = [store.receipt(run, seed), *scores]
    shorter = None if any(map(os.path.exists, results)) else rungs().get((run.key, seed))
    return run_inputs([(run, seed)], [store.receipt(shorter, seed)] if shorter else [], results)


def inputs_on_runs(scored, files, result, reads_weights=True):
    """A result that is there without its runs came in a part, or from release 0.1.0."""
    runs = [(scores.run, seed) for scores, seed in scored]
    named = [store.receipt(run, seed) for run, seed in runs]
    passages = [file for scores, _ in scored for file in store.passages_of(scores)]
    inputs = run_inputs(runs, [*(named if reads_weights else []), *passages, *files], [result])
    has_no_weights = os.path.exists(result) and not all(map(os.path.exists, named))
    return present(inputs) if has_no_weights else inputs


def scoring_inputs(wildcards):
    scores, seed = request_of(wildcards), int(wildcards.seed)
    return inputs_on_runs([(scores, seed)], [], store.rows(scores, seed))


def measuring_inputs(wildcards):
    request = request_of(wildcards)
    scores = [store.rows(pair, seed) for pair, seed in request.pairs]
    reads_weights = MEASUREMENTS[request.name].reads_weights
    return inputs_on_runs(request.pairs, scores, store.rows(request), reads_weights)


def measurements_that(reads_weights):
    names = (name for name, m in MEASUREMENTS.items() if m.reads_weights == reads_weights)
    return f"(?:{'|'.join(names)})-[0-9a-f]+"


def rows_of(entries):
    """The stored records that a function lists. It is called only if a target needs them."""

    def files(wildcards):
        with explained():
            return list(dict.fromkeys(files_read(study, entries())))

    return files


def listed_models():
    if not (entries := list(study.pretrained())):
        raise StudyError("`pretrained` needs a model, and a corpus of text in `corpora`. Add them.")
    return entries


def packing_inputs(wildcards):
    return rows_of(partial(part_of, study, int(wildcards.part), int(wildcards.parts)))(wildcards)


def planning_inputs(wildcards):
    return [file for request in needed_first(study) for file in store.files(request)]


def finished(entries):
    return [entry for entry in entries if Path(store.rows(entry.request, entry.seed)).exists()]


def finished_pairs():
    """Those that are trained, whether or not they are scored, and those that came in parts."""
    trained = [e for e in study.pairs() if Path(store.receipt(e.request.run, e.seed)).exists()]
    return trained + finished(study.pairs())


def finished_extras(wildcards):
    """The results of other targets stay current too, for as long as that takes no training."""
    extras = [(study.trials, [paths.table("learning_rates")])]
    extras += [(partial(study.answers, name), results_of(name)) for name in HYPOTHESES]
    files = []
    for entries, results in extras:
        with suppress(StudyError):
            wanted = list(entries())
            files += results if wanted and finished(wanted) == wanted else []
    return files


def shown(*kinds):
    return [str(Path(OUTLINE).with_name(f"{kind}.shown")) for kind in kinds]


def showing_inputs(wildcards):
    views = views_of(study, wildcards.kind)
    missing = not all(path.exists() for view in views for path in view.paths)
    return [*dict.fromkeys(file for view in views for file in view.needs), *again_if(missing)]


def target_inputs(wildcards):
    view = view_at(study, Path(paths.root, wildcards.file))
    if not view:
        sys.exit(f"Error: this config has no file {paths.root}/{wildcards.file}.")
    return view.needs


def prune_preview(earlier, wildcards):
    with explained():
        return pruning.preview(study, earlier) if workflow.dryrun else "Pruning."


def reported(path, category):
    """A table or figure that the report shows, with the caption that bears its name."""
    file = Path(path)
    return report(
        path,
        caption=f"../workflow/report/{file.parent.name}/{file.stem}.rst",
        category=category,
        labels={"name": file.stem},
    )


def table_files(names):
    return [reported(paths.table(name), "Tables") for name in names]


def figure_pngs(names):
    files = {paths.figure(name, "png"): FIGURES[name].in_report for name in names}
    return [reported(file, "Figures") if shown else file for file, shown in files.items()]


def figure_pdfs_and_csvs(names):
    return [paths.figure(name, kind) for name in names for kind in ("pdf", "csv")]


def results_of(experiment):
    """Where the study is that experiment alone, its report and claims come with it."""
    figures = [paths.figure(name, "png") for name in figures_of([experiment])]
    return figures + ([paths.report] if study.config.experiments == [experiment] else [])
