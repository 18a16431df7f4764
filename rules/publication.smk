# `publish` and `redraw` declare no output. Otherwise Snakemake would take the committed files as
# up to date, and do nothing.


rule typeset:
    input:
        [paths.table(name) for name in typeset_tables],
    output:
        [paths.latex(name) for name in typeset_tables],
    log:
        paths.log("typeset"),
    localrule: True
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("typeset"),
    shell:
        "stage typeset {log:q} --tables {input:q} --latex {output:q}"


rule summarise:
    input:
        tables=[paths.table(name) for name in study_tables],
        figures=[paths.figure(name, "png") for name in study_figures],
        manifests=used_manifests,
    output:
        paths.verdicts,
    log:
        paths.log("summarise"),
    localrule: True
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("summarise"),
        captions=CAPTIONS,
    shell:
        "stage summarise {log:q} --tables {input.tables:q} --figures {input.figures:q}"
        " --manifests {input.manifests:q} --page {output:q}"


rule write_report:
    input:
        paths.verdicts,
        rules.typeset.output,
        config=paths.config,
    output:
        paths.report,
    log:
        paths.log("write_report"),
    localrule: True
    conda:
        "../envs/report.yaml"
    params:
        code=code("report"),
        captions=CAPTIONS,
    shell:
        "stage report {log:q} --config {input.config:q} --report {output:q}"


rule publish:
    input:
        rules.summarise.input.tables,
        rules.summarise.input.figures,
        beside_pictures(study_figures),
        rules.typeset.output,
        rules.record_provenance.output,
    log:
        paths.log("publish"),
    localrule: True
    conda:
        "../envs/report.yaml"
    params:
        study=lambda wildcards: paths.root,
        published=lambda wildcards: published.root,
    shell:
        "stage publish {log:q} --study {params.study:q} --files {input:q}"
        " --published {params.published:q}"


rule redraw:
    log:
        paths.log("redraw"),
    localrule: True
    conda:
        "../envs/analysis.yaml"
    params:
        tables=published_tables,
        figures=published_figures,
    shell:
        "stage plot {log:q} --tables {params.tables:q} --figures {params.figures:q}"
