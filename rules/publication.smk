# `publish` and `redraw` declare no output. Otherwise Snakemake would take the committed files as
# up to date, and do nothing.


rule typeset:
    input:
        OUTLINE,
        [paths.table(name) for name in study.latex_tables],
    output:
        [paths.latex(name) for name in study.latex_tables],
    log:
        paths.log("typeset"),
    localrule: True
    conda:
        "../envs/analysis.yaml"
    params:
        job=job_with(outline=OUTLINE),
    shell:
        "table_stage typeset {log:q} {params.job:q}"


rule write_report:
    input:
        OUTLINE,
        [paths.table(name) for name in study.tables],
        [paths.figure(name, "png") for name in study.figures],
        paths.provenance,
        rules.typeset.output,
        shown(*KINDS),
    output:
        paths.report,
        paths.answer,
    log:
        paths.log("write_report"),
    localrule: True
    conda:
        "../envs/analysis.yaml"
    params:
        job=job_with(outline=OUTLINE),
    shell:
        "table_stage report {log:q} {params.job:q}"


rule publish:
    input:
        publication.files_of(study),
    log:
        paths.log("publish"),
    localrule: True
    conda:
        "../envs/report.yaml"
    params:
        job=job_with(outline=OUTLINE),
    shell:
        "stage publish {log:q} {params.job:q}"


rule redraw:
    log:
        paths.log("redraw"),
    localrule: True
    conda:
        "../envs/analysis.yaml"
    threads: 4
    params:
        job=job_in_processes,
    shell:
        "stage redraw {log:q} {params.job:q}"
