rule measure_text:
    """Count k-grams, and measure how well tokenizers mirror each other."""
    input:
        unpack(job_inputs),
    output:
        paths.job("measure_text", "{job}"),
    log:
        paths.log("measure_text", "job"),
    conda:
        "../envs/data.yaml"
    threads: threads_needed
    resources:
        **RESOURCES,
    shell:
        RUN_JOB


rule check_random:
    """Check the theorems on random weights."""
    input:
        unpack(job_inputs),
    output:
        paths.job("check_random", "{job}"),
    log:
        paths.log("check_random", "job"),
    conda:
        model_env
    threads: threads_needed
    resources:
        **RESOURCES,
    shell:
        RUN_MODEL_JOB


rule check_trained:
    """Make the registered measurements on the runs of cells."""
    input:
        unpack(job_inputs),
    output:
        paths.job("check_trained", "{job}"),
    log:
        paths.log("check_trained", "job"),
    conda:
        model_env
    threads: threads_needed
    resources:
        **MODEL_RESOURCES,
    shell:
        RUN_MODEL_JOB


rule score_pretrained:
    """Score published models on test text."""
    input:
        unpack(job_inputs),
    output:
        paths.job("score_pretrained", "{job}"),
    log:
        paths.log("score_pretrained", "job"),
    conda:
        model_env
    threads: threads_needed
    resources:
        **MODEL_RESOURCES,
    shell:
        RUN_MODEL_JOB
