rule try_learning_rate:
    input:
        **rules.train_pair.input,
    output:
        paths.trial,
    log:
        paths.log("try_learning_rate", *CELL, "factor"),
    conda:
        TRAINING_ENV
    threads: by_model("threads")
    resources:
        **TRAINING_RESOURCES,
    params:
        code=code("try_learning_rate"),
        job=job_of,
    shell:
        "training_stage try_learning_rate {log:q} --job {params.job:q} --windows {input.windows:q}"
        " --threads {threads} --factor {wildcards.factor:q} --record {output:q}"


rule rank_learning_rates:
    input:
        every_trial(),
    output:
        paths.table("learning_rates"),
    log:
        paths.log("rank_learning_rates"),
    conda:
        "../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=growing(10),
    params:
        code=code("rank_learning_rates"),
    shell:
        "stage rank_learning_rates {log:q} --trials {input:q} --table {output:q}"
