rule validate_family:
    """Refuse an external model that cannot make a fair pair."""
    input:
        unpack(job_inputs),
    output:
        paths.job("validate_family", "{job}"),
    log:
        paths.log("validate_family", "job"),
    priority: 1
    conda:
        model_env
    threads: threads_needed
    resources:
        **RESOURCES,
    shell:
        RUN_MODEL_JOB


rule train_pair:
    """Train and score many small runs, or one large one. Each is stored as it finishes."""
    input:
        unpack(job_inputs),
    output:
        paths.job("train_pair", "{job}"),
    log:
        paths.log("train_pair", "job"),
    conda:
        model_env
    threads: threads_needed
    resources:
        **MODEL_RESOURCES,
    shell:
        RUN_MODEL_JOB
