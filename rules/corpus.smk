# A cluster's compute nodes may have no network, so whatever is fetched is fetched here.
if any(source.dataset for source in study.config.corpora):

    localrules:
        split_corpus,


rule download:
    """Fetch public corpora, and published tokenizers and models."""
    input:
        unpack(job_inputs),
    output:
        paths.job("download", "{job}"),
    log:
        paths.log("download", "job"),
    priority: 1
    localrule: True
    conda:
        "../envs/data.yaml"
    shell:
        RUN_JOB


rule split_corpus:
    """Read corpora, and split each by document."""
    input:
        unpack(job_inputs),
    output:
        paths.job("split_corpus", "{job}"),
    log:
        paths.log("split_corpus", "job"),
    conda:
        "../envs/data.yaml"
    threads: threads_needed
    resources:
        **RESOURCES,
    shell:
        RUN_JOB


rule reverse_corpus:
    """Apply T to every document."""
    input:
        unpack(job_inputs),
    output:
        paths.job("reverse_corpus", "{job}"),
    log:
        paths.log("reverse_corpus", "job"),
    conda:
        "../envs/data.yaml"
    threads: threads_needed
    resources:
        **RESOURCES,
    shell:
        RUN_JOB
