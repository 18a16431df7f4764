rule train_pair:
    input:
        windows=paths.windows(),
        splits=rules.cut_windows.output.splits,
    output:
        weights=[paths.weights(direction) for direction in DIRECTIONS],
        record=paths.metrics,
    log:
        paths.log("train_pair", *CELL, "seed"),
    conda:
        TRAINING_ENV
    threads: by_model("threads")
    resources:
        **TRAINING_RESOURCES,
    params:
        code=code("train"),
        job=job_of,
    shell:
        "training_stage train {log:q} --job {params.job:q} --windows {input.windows:q}"
        " --threads {threads} --weights {output.weights:q} --record {output.record:q}"


rule train_twin:
    input:
        **rules.train_pair.input,
    output:
        paths.twin,
    log:
        paths.log("train_twin", *CELL, "seed"),
    conda:
        TRAINING_ENV
    threads: by_model("threads")
    resources:
        **TRAINING_RESOURCES,
    params:
        code=code("train_twin"),
        job=job_of,
    shell:
        "training_stage train_twin {log:q} --job {params.job:q} --windows {input.windows:q}"
        " --threads {threads} --record {output:q}"
