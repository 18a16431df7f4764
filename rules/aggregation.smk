for gathering, names in GATHERED.items():

    rule:
        name:
            gathering
        input:
            OUTLINE,
            rows_of(partial(entries_of, study, gathering)),
        output:
            table_files(names),
        log:
            paths.log(gathering),
        conda:
            "../envs/analysis.yaml"
        threads: 1
        resources:
            **TABLE_RESOURCES,
        params:
            job=job_with(outline=OUTLINE, rule=gathering),
        shell:
            "table_stage collect {log:q} {params.job:q}"


rule gap_table:
    input:
        OUTLINE,
        paths.table("runs"),
        rows_of(study.pairs),
    output:
        table_files(["gaps"]),
    log:
        paths.log("gap_table"),
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        **TABLE_RESOURCES,
    params:
        job=job_with(outline=OUTLINE, sources=[], derived=["gaps"]),
    shell:
        "table_stage judge {log:q} {params.job:q}"


use rule gap_table as contrast_table with:
    input:
        OUTLINE,
        paths.table("runs"),
        paths.table("corpora"),
        rows_of(study.pairs),
    output:
        table_files(["contrasts"]),
    log:
        paths.log("contrast_table"),
    params:
        job=job_with(outline=OUTLINE, sources=["corpora"], derived=["contrasts"]),


use rule gap_table as effect_table with:
    input:
        OUTLINE,
        paths.table("runs"),
        rows_of(study.pairs),
        rows_of(partial(entries_of, study, "effect_table")),
    output:
        table_files(["effects"]),
    log:
        paths.log("effect_table"),
    params:
        job=job_with(outline=OUTLINE, sources=[], derived=["effects"]),


JUDGED = [name for name in study.tables if name not in DERIVED]


use rule gap_table as judge with:
    input:
        OUTLINE,
        [paths.table(name) for name in JUDGED],
        rows_of(study.pairs),
        rows_of(study.twins),
    output:
        table_files(DERIVED),
    log:
        paths.log("judge"),
    params:
        job=job_with(outline=OUTLINE, sources=JUDGED, derived=DERIVED),


PAIR_FIGURES = figures_of({"pairs", *study.config.topics} - {"pretrained", *HYPOTHESES})


rule plot:
    input:
        OUTLINE,
        [paths.table(name) for name in STUDY_TABLES],
    output:
        figure_pngs(PAIR_FIGURES),
        figure_pdfs_and_csvs(PAIR_FIGURES),
    log:
        paths.log("plot"),
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        **TABLE_RESOURCES,
    params:
        job=job_with(outline=OUTLINE, tables=STUDY_TABLES, figures=PAIR_FIGURES),
    shell:
        "table_stage plot {log:q} {params.job:q}"


rule rank_learning_rates:
    input:
        OUTLINE,
        rows_of(study.trials),
    output:
        paths.table("learning_rates"),
    log:
        paths.log("rank_learning_rates"),
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        **TABLE_RESOURCES,
    params:
        job=job_with(outline=OUTLINE),
    shell:
        "table_stage rank_learning_rates {log:q} {params.job:q}"


rule incomplete:
    input:
        OUTLINE,
        rows_of(finished_pairs),
        lambda wildcards: again_if(True),
    output:
        [paths.incomplete(name) for name in ("runs", "gaps", "curves")],
    log:
        paths.log("incomplete"),
    localrule: True
    conda:
        "../envs/analysis.yaml"
    params:
        job=job_with(outline=OUTLINE),
    shell:
        "table_stage collect_incomplete {log:q} {params.job:q}"
