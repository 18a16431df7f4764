rule train_tokenizers:
    input:
        stored("corpus", "external", "original"),
    output:
        store.patterns(requests.TokenizerRequest),
    log:
        paths.log("train_tokenizers", "key"),
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=by_text(2000, 25, lambda request: request.settings.training_mb),
        runtime=by_text(30, 0.25, lambda request: request.settings.training_mb),
    params:
        job=store_job,
    shell:
        "data_stage train_tokenizers {log:q} {params.job:q}"


rule cut_windows:
    input:
        stored("tokenizers", "tokenizers.corpus"),
    output:
        store.patterns(requests.WindowsRequest),
    log:
        paths.log("cut_windows", "key"),
    conda:
        "../envs/data.yaml"
    threads: cutting_threads
    resources:
        mem_mb=doubling(2000),
        runtime=by_text(10, 0.06),
    params:
        job=threaded_job,
    shell:
        "data_stage windows {log:q} {params.job:q}"


rule cut_passages:
    input:
        stored("windows", "windows.tokenizers", "windows.tokenizers.corpus"),
    output:
        store.patterns(requests.PassagesRequest),
    log:
        paths.log("cut_passages", "key"),
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=doubling(2000),
        runtime=by_text(10, 0.01),
    params:
        job=store_job,
    shell:
        "data_stage passages {log:q} {params.job:q}"
