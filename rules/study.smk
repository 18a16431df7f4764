rule plan:
    log:
        paths.log("plan"),
    localrule: True
    conda:
        "../envs/report.yaml"
    params:
        config=fixed(config),
    shell:
        "stage plan {log:q} --config {params.config:q}"


rule record_provenance:
    input:
        manifests=used_manifests,
        runs=[*rules.run_tables.input, *examined(experiments.chosen_runs())],
    output:
        config=paths.config,
        record=paths.provenance,
    log:
        paths.log("record_provenance"),
    localrule: True
    conda:
        "../envs/report.yaml"
    params:
        code=workflow_digest(ROOT),
        config=fixed(config),
    shell:
        "stage provenance {log:q} --config {params.config:q} --manifests {input.manifests:q}"
        " --runs {input.runs:q} --resolved {output.config:q} --record {output.record:q}"
