rule train_tokenizers:
    """Train pairs of tokenizers, and find π for each."""
    input:
        unpack(job_inputs),
    output:
        paths.job("train_tokenizers", "{job}"),
    log:
        paths.log("train_tokenizers", "job"),
    conda:
        "../envs/data.yaml"
    threads: threads_needed
    resources:
        **RESOURCES,
    shell:
        RUN_JOB


rule cut_windows:
    """Tokenize corpora in both directions, and cut them into paired windows."""
    input:
        unpack(job_inputs),
    output:
        paths.job("cut_windows", "{job}"),
    log:
        paths.log("cut_windows", "job"),
    conda:
        "../envs/data.yaml"
    threads: threads_needed
    resources:
        **RESOURCES,
    shell:
        RUN_JOB
