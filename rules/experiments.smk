rule train_on_task:
    input:
        text_windows,
    output:
        paths.examined,
    log:
        paths.log("train_on_task", *Run._fields),
    conda:
        TRAINING_ENV
    threads: by_model("threads")
    resources:
        **TRAINING_RESOURCES,
    params:
        code=code("experiment"),
        job=lambda wildcards: as_json(experiments.job(run_of(wildcards))),
        settings=lambda wildcards: as_json(experiments.settings(run_of(wildcards))),
        windows=lambda wildcards, input: input[:1],
    shell:
        "training_stage experiment {log:q} --job {params.job:q} --settings {params.settings:q}"
        " --windows {params.windows:q} --threads {threads} --record {output:q}"


for experiment in HYPOTHESES:

    rule:
        name:
            f"pool_{tables_of(experiment)[0]}"
        input:
            examined(experiments.runs[experiment]),
        output:
            tables=tables(*tables_of(experiment)),
            claim=paths.claim(experiment),
        log:
            paths.log(f"pool_{tables_of(experiment)[0]}"),
        conda:
            "../envs/analysis.yaml"
        threads: 1
        resources:
            mem_mb=growing(2000),
            runtime=growing(10),
        params:
            code=code("pool"),
            experiment=experiment,
            statistics=fixed(study.statistics),
        shell:
            "stage pool {log:q} --experiment {params.experiment} --records {input:q}"
            " --statistics {params.statistics:q} --tables {output.tables:q} --claim {output.claim:q}"

    rule:
        name:
            f"plot_{tables_of(experiment)[0]}"
        input:
            paths.table(tables_of(experiment)[0]),
        output:
            png=pictures(HYPOTHESIS_FIGURES[experiment]),
            others=beside_pictures(HYPOTHESIS_FIGURES[experiment]),
        log:
            paths.log(f"plot_{tables_of(experiment)[0]}"),
        conda:
            "../envs/analysis.yaml"
        threads: 1
        resources:
            mem_mb=growing(2000),
            runtime=growing(10),
        params:
            code=code("plot"),
        shell:
            "stage plot {log:q} --tables {input:q} --figures {output.png:q}"
