rule plan:
    input:
        planning_inputs,
    log:
        paths.log("plan"),
    localrule: True
    conda:
        "../envs/training.yaml"
    params:
        job=job_with(config=study.resolved, cores=lambda: workflow.resource_settings.cores or 1),
    shell:
        "stage plan {log:q} {params.job:q}"


rule open_study:
    input:
        lambda wildcards: again_if(outline.outlines_in(store) != [Path(OUTLINE)]),
    output:
        OUTLINE,
    log:
        paths.log("open_study"),
    priority: 1
    localrule: True
    conda:
        "../envs/report.yaml"
    params:
        job=job_with(outline=OUTLINE_RECORD),
    shell:
        "stage open_study {log:q} {params.job:q}"


rule show:
    input:
        OUTLINE,
        showing_inputs,
    output:
        touch(shown("{kind}")[0]),
    log:
        paths.log("show", "kind"),
    localrule: True
    conda:
        "../envs/report.yaml"
    params:
        job=job_with(outline=OUTLINE),
    shell:
        "stage show {log:q} {params.job:q}"


use rule show as show_file with:
    input:
        OUTLINE,
        target_inputs,
    output:
        str(Path(paths.root, "{file}")),
    log:
        paths.log("show_file", "file"),
    wildcard_constraints:
        file="(corpora|tokenizers|windows|measurements|runs)/.+",
    localrule: True


rule record_provenance:
    input:
        OUTLINE,
        rows_of(study.own_scores),
        rows_of(study.pretrained),
        shown("corpora"),
    output:
        paths.config,
        paths.provenance,
    log:
        paths.log("record_provenance"),
    localrule: True
    conda:
        "../envs/report.yaml"
    params:
        job=job_with(outline=OUTLINE),
    shell:
        "stage provenance {log:q} {params.job:q}"


rule pack_part:
    input:
        OUTLINE,
        packing_inputs,
    output:
        paths.part("{part}", "{parts}"),
    log:
        paths.log("pack_part", "parts", "part"),
    wildcard_constraints:
        part=r"\d{1,9}",
        parts=r"\d{1,9}",
    localrule: True
    conda:
        "../envs/report.yaml"
    params:
        job=job_with(outline=OUTLINE),
    shell:
        "stage pack {log:q} {params.job:q}"


# Results that are set aside on the way here were not in a dry run's list, so they stay.
EARLIER = [str(folder) for folder in sorted(paths.earlier.glob("*/"))]


rule prune:
    input:
        OUTLINE,
        lambda wildcards: [store.files(windows)[0] for windows in pruning.windows_of(study)],
    log:
        paths.log("prune"),
    localrule: True
    conda:
        "../envs/report.yaml"
    params:
        job=job_with(outline=OUTLINE, earlier=EARLIER),
        preview=partial(prune_preview, EARLIER),
    message:
        "{params.preview}"
    shell:
        "stage prune {log:q} {params.job:q}"
