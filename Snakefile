# Is reversed text harder to learn? See README.md, and config/README.md for the settings.

from snakemake.utils import min_version

min_version("9.27")


include: "rules/interrupting.smk"
include: "rules/common.smk"
include: "rules/console.smk"
include: "rules/slurm.smk"
include: "rules/launching.smk"
include: "rules/resources.smk"


report: "workflow/report/workflow.rst"


rule all:
    input:
        paths.report,
        shown(*KINDS),
        finished_extras,


# These fill the store, where nothing is ever out of date.
include: "rules/corpus.smk"
include: "rules/tokenizers.smk"
include: "rules/training.smk"
include: "rules/measurement.smk"
# These write what users read, and all run again under another config.
include: "rules/study.smk"
include: "rules/aggregation.smk"
include: "rules/experiments.smk"
include: "rules/pretrained.smk"
include: "rules/publication.smk"


rule corpora:
    input:
        rules.corpus_table.output,
        shown("corpora"),
        rows_of(study.reversals),
    log:
        paths.log("corpora"),
    localrule: True
    conda:
        "envs/report.yaml"
    params:
        job=job_with(outline=OUTLINE),
    shell:
        "stage describe {log:q} {params.job:q}"


rule tokenizers:
    input:
        rules.tokenizer_tables.output,
        shown("tokenizers"),


rule train:
    input:
        rows_of(study.own_scores),
        shown(*KINDS),


rule verify:
    input:
        rules.check_tables.output,


rule tables:
    input:
        [paths.table(name) for name in study.tables],
        rules.typeset.output,
        paths.provenance,
        shown(*KINDS),


rule figures:
    input:
        [paths.figure(name, "png") for name in study.figures],


rule pretrained:
    input:
        rules.pretrained_tables.output,
        rules.plot_pretrained.output,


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
