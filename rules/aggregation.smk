rule run_tables:
    input:
        every_pair(paths.metrics),
        every_pair(paths.twin, study.null_cells),
    output:
        tables("runs", "curves", "twins"),
    log:
        paths.log("run_tables"),
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(10),
    params:
        code=code("collect"),
    shell:
        "stage collect {log:q} --records {input:q} --tables {output:q}"


use rule run_tables as corpus_table with:
    input:
        expand(paths.reversal, corpus=study.measured),
    output:
        tables("corpora"),
    log:
        paths.log("corpus_table"),


use rule run_tables as tokenizer_tables with:
    input:
        every_pairing(paths.stability),
        expand(paths.convergence, corpus=measured_texts),
    output:
        tables("tokenizers", "violations", "convergence"),
    log:
        paths.log("tokenizer_tables"),


use rule run_tables as check_tables with:
    input:
        [paths.random_checks] if study.seeds else [],
        every_cell(paths.checks, without=study.controls),
    output:
        tables("invariance", "causal", "landscapes", "paths", "slices"),
    log:
        paths.log("check_tables"),


use rule run_tables as information_tables with:
    input:
        every_count(),
        every_cell(paths.losses),
    output:
        tables("entropy", "divergence", "patterns", "floors", "window_gaps"),
    log:
        paths.log("information_tables"),


rule judge:
    input:
        measured=[
            *rules.corpus_table.output,
            *rules.run_tables.output,
            *rules.tokenizer_tables.output,
            *rules.check_tables.output,
            *rules.information_tables.output,
            *(paths.table(tables_of(name)[1]) for name in study.hypotheses),
        ],
    output:
        derived=tables("claims", "gaps", "pairings", "null", "bands"),
    log:
        paths.log("judge"),
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(10),
    params:
        code=code("judge"),
        statistics=fixed(study.statistics),
    shell:
        "stage judge {log:q} --measured {input.measured:q}"
        " --statistics {params.statistics:q} --derived {output.derived:q}"


rule plot:
    input:
        [paths.table(name) for name in STUDY_TABLES],
    output:
        png=pictures(FIGURES),
        others=beside_pictures(FIGURES),
    log:
        paths.log("plot"),
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(20),
    params:
        code=code("plot"),
    shell:
        "stage plot {log:q} --tables {input:q} --figures {output.png:q}"


rule incomplete:
    input:
        lambda wildcards: [path for path in every_pair(paths.metrics) if Path(path).exists()],
    output:
        [paths.incomplete(name) for name in ("runs", "gaps", "curves")],
    log:
        paths.log("incomplete"),
    localrule: True
    conda:
        "../envs/analysis.yaml"
    params:
        code=code("collect_incomplete"),
        cells=planned_cells,
        statistics=fixed(study.statistics),
    shell:
        "stage collect_incomplete {log:q} --records {input:q} --cells {params.cells:q}"
        " --statistics {params.statistics:q} --tables {output:q}"
