# Is reversed text harder to learn? See README.md, and config/README.md for the settings.

from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"
include: "rules/files.smk"
include: "rules/jobs.smk"


report: "workflow/report/workflow.rst"


rule all:
    input:
        paths.report,


include: "rules/corpus.smk"
include: "rules/tokenizers.smk"
include: "rules/training.smk"
include: "rules/tuning.smk"
include: "rules/verification.smk"
include: "rules/information.smk"
include: "rules/aggregation.smk"
include: "rules/experiments.smk"
include: "rules/study.smk"
include: "rules/publication.smk"


rule corpora:
    input:
        rules.corpus_table.output,


rule tokenizers:
    input:
        rules.tokenizer_tables.output,


rule train:
    input:
        every_pair(paths.metrics),
        every_pair(paths.twin, study.null_cells),
        examined(experiments.chosen_runs()),


rule verify:
    input:
        rules.check_tables.output,


rule tables:
    input:
        [paths.table(name) for name in study_tables],
        rules.typeset.output,
        paths.provenance,


rule figures:
    input:
        [paths.figure(name, "png") for name in study_figures],


rule learning_rates:
    input:
        paths.table("learning_rates"),


rule reversal_curse:
    input:
        results_of("reversal-curse"),


rule reasoning_order:
    input:
        results_of("reasoning-order"),


rule objectives:
    input:
        results_of("objectives"),
