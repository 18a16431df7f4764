rule open_study:
    """Set aside the results of another config, text or version of the code."""
    input:
        snapshot=new_snapshot,
    output:
        SNAPSHOT,
    log:
        paths.log("open_study"),
    priority: 1
    localrule: True
    conda:
        "../envs/report.yaml"
    shell:
        call("opening:open_study")


rule plan:
    """Print the runs, tokens, FLOPs, disk and time that the config needs."""
    input:
        stored(lambda: items(*needed_first(study))),
        snapshot=new_snapshot,
    log:
        paths.log("plan"),
    localrule: True
    conda:
        "../envs/training.yaml"
    params:
        cores=workflow.resource_settings.cores or 1,
    shell:
        call("planning:show", "{params.cores}")


rule corpora:
    """Print what was read of each corpus, and copy its documents to corpora/."""
    input:
        paths.table("corpora"),
        snapshot=SNAPSHOT,
    log:
        paths.log("corpora"),
    localrule: True
    conda:
        "../envs/report.yaml"
    shell:
        call("description:show")


rule runs:
    """Copy the first pair of each cell and seed to runs/."""
    input:
        copied(copies.pairs),
        snapshot=SNAPSHOT,
    log:
        paths.log("runs"),
    localrule: True
    conda:
        "../envs/report.yaml"
    shell:
        call("copies:write_pairs")


rule copy_file:
    """Copy one stored value to the path that the target names."""
    input:
        copy_inputs,
        snapshot=SNAPSHOT,
    output:
        str(Path(paths.root, "{file}")),
    log:
        paths.log("copy_file", "file"),
    wildcard_constraints:
        file="(corpora|tokenizers|windows|measurements|runs)/.+",
    localrule: True
    conda:
        "../envs/report.yaml"
    shell:
        call("copies:write_file", "{wildcards.file:q}")


rule pack_part:
    """Put the scores and measurements of one part of the study into one file."""
    input:
        part_inputs,
        snapshot=SNAPSHOT,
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
    shell:
        call("packing:pack", "{wildcards.part} {wildcards.parts}")


rule unpack_parts:
    """Take values from the files in parts/ into the store."""
    input:
        unpack(job_inputs),
    output:
        paths.job("unpack_parts", "{job}"),
    log:
        paths.log("unpack_parts", "job"),
    localrule: True
    conda:
        "../envs/report.yaml"
    shell:
        RUN_JOB


rule prune:
    """Remove what is stored and the config does not ask for. Try --dry-run first."""
    input:
        stored(lambda: pruning.needed_first(study)),
        snapshot=new_snapshot,
    log:
        paths.log("prune"),
    localrule: True
    conda:
        "../envs/report.yaml"
    params:
        preview=prune_preview,
    message:
        "{params.preview}"
    shell:
        call("pruning:prune")
