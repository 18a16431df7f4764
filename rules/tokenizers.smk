rule train_tokenizers:
    input:
        documents=paths.documents("forward"),
        manifest=paths.manifest,
    output:
        forward=paths.tokenizer("forward"),
        reversed=paths.tokenizer("reversed"),
    log:
        paths.log("train_tokenizers", "corpus", "pairing"),
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        code=code("train_tokenizers"),
        settings=fixed(study.tokenizer),
    shell:
        "stage train_tokenizers {log:q} --documents {input.documents:q}"
        " --manifest {input.manifest:q} --pairing {wildcards.pairing:q}"
        " --settings {params.settings:q} --forward {output.forward:q} --reversed {output.reversed:q}"


rule align_vocabularies:
    input:
        documents=paths.documents("forward"),
        tokenizers=rules.train_tokenizers.output,
    output:
        alignment=paths.alignment,
        stability=paths.stability,
    log:
        paths.log("align_vocabularies", "corpus", "pairing"),
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        code=code("align"),
        labels=lambda wildcards: as_json(dict(wildcards.items())),
    shell:
        "stage align {log:q} --documents {input.documents:q} --tokenizers {input.tokenizers:q}"
        " --labels {params.labels:q} --alignment {output.alignment:q} --stability {output.stability:q}"


rule cut_windows:
    input:
        documents=paths.documents("forward"),
        tokenizers=rules.train_tokenizers.output,
        alignment=paths.alignment,
    output:
        manifest=paths.windows(),
        splits=[paths.windows(f"{split}.bin") for split in SPLITS],
    log:
        paths.log("cut_windows", "corpus", "pairing", "context"),
    conda:
        "../envs/data.yaml"
    threads: 2
    resources:
        mem_mb=2000,
        runtime=120,
    params:
        code=code("windows"),
    shell:
        "stage windows {log:q} --documents {input.documents:q} --tokenizers {input.tokenizers:q}"
        " --alignment {input.alignment:q} --context {wildcards.context} --manifest {output.manifest:q}"
