rule check_trained:
    input:
        windows=paths.windows(),
        splits=rules.cut_windows.output.splits,
        weights=every_seed(paths.weights("forward")),
        metrics=every_seed(paths.metrics),
    output:
        paths.checks,
    log:
        paths.log("check_trained", *CELL),
    conda:
        TRAINING_ENV
    threads: 1
    resources:
        mem_mb=growing(checking_megabytes),
        runtime=growing(checking_minutes),
        gpu=lambda wildcards: min(1, by_model("gpus")(wildcards)),
    params:
        code=code("verify"),
        evaluation=fixed(study.evaluation),
        device=study.training.device,
    shell:
        "training_stage verify {log:q} --windows {input.windows:q} --weights {input.weights:q}"
        " --metrics {input.metrics:q} --evaluation {params.evaluation:q}"
        " --device {params.device} --checks {output:q}"


rule check_random:
    input:
        documents=paths.documents("forward").format(corpus=next(iter(study.sources))),
    output:
        paths.random_checks,
    log:
        paths.log("check_random"),
    conda:
        TRAINING_ENV
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(30),
    params:
        code=code("verify_random"),
    shell:
        "training_stage verify_random {log:q} --documents {input.documents:q} --checks {output:q}"
