# How a job is started, and what it is told.

import shlex

from reversal_invariance.study import warm


def model_env(wildcards):
    name = "transformers" if needs_transformers(request_of(wildcards)) else "training"
    return str(ROOT / f"envs/{name}{'-cuda' if study.config.training.device == 'gpu' else ''}.yaml")


# Snakemake 9.27's default limit on job submissions leaves one more timer ticking for every finished
# job, which soon takes a third of a core. On a cluster, `jobs` in the profile is the limit.
onstart:
    workflow.scheduler.job_rate_limiter = None
    if workflow.local_exec and not DEPLOYED and sys.platform == "linux":
        warm.start()
    if workflow.local_exec:
        take_turns_on_cards(workflow.scheduler)
    if slurm_plugin and isinstance(workflow.scheduler._executor, slurm_plugin.Executor):
        fail_lost_jobs(workflow.scheduler._executor)
    if console:
        define_stage_commands(echo=False)
        console.start(log)


onsuccess:
    if console:
        console.end()
    if not workflow.output_settings.quiet:
        print_answer()


onerror:
    if console:
        console.end()
    if not interrupted.is_set():
        logger.warning("The target `incomplete` makes tables from the runs that have finished.")


def define_stage_commands(echo):
    """`stage SCRIPT LOG JSON` runs a script, and keeps what it prints in the log.

    The other three do the same with their libraries imported already, where that is possible.
    Snakemake's own `script:` would let a conda job import the launcher's packages. Without
    PYTHONSAFEPATH, our scripts would hide a user's module of the same name.
    """
    threads = "${OMP_NUM_THREADS:-1}"
    python = (
        f"PYTHONPATH={shlex.quote(str(ROOT/ 'src'))} PYTHONSAFEPATH=1 "
        f"RAYON_NUM_THREADS={threads} POLARS_MAX_THREADS={threads} "
        + ("python" if DEPLOYED else shlex.quote(sys.executable))
    )
    output = '2>&1 | tee "$2" >&2' if echo else '>"$2" 2>&1'
    script = f'{shlex.quote(str(ROOT/ "workflow/scripts"))}/"$1".py "$3" {output}'
    allocator = " ".join(map("=".join, warm.ALLOCATOR.items()))
    prefix = (
        f"set -euo pipefail; stage() {{ {python} {script}; }}; "
        f"training_stage() {{ {allocator} {python} -m {warm.__name__} training {script}; }}; "
        f"data_stage() {{ {python} -m {warm.__name__} data {script}; }}; "
        f"table_stage() {{ {python} -m {warm.__name__} table {script}; }}; "
    )
    shell.executable("bash")
    shell.prefix(prefix.replace("{", "{{").replace("}", "}}"))


define_stage_commands(echo=True)


# Snakemake reruns a job whose params change, unless their function takes `output` or `threads`.
# These do, since a job's key or outline already says all that matters.


@cache
def request_data(key):
    return asdict(study.request(key))


def store_job(wildcards, output):
    return json.dumps({"study": paths.root, "request": request_data(wildcards.key)})


def threaded_job(wildcards, threads):
    job = {"study": paths.root, "request": request_data(wildcards.key), "threads": threads}
    return json.dumps(job)


def job_in_processes(wildcards, threads):
    return json.dumps({"processes": threads})


def seed_job(wildcards, threads):
    job = json.loads(threaded_job(wildcards, threads))
    return json.dumps(job | {"seed": int(wildcards.seed)})


def training_job(wildcards, threads):
    job = json.loads(seed_job(wildcards, threads))
    return json.dumps(job | {"title": f"{study.title(wildcards.key)} seed {wildcards.seed}"})


def job_with(**arguments):
    """An argument may be a function of no arguments, and a job is also told its wildcards."""

    def text(wildcards, output):
        with explained("Error"):
            given = {
                name: value() if callable(value) else value for name, value in arguments.items()
            }
        return json.dumps(given | dict(wildcards.items()))

    return text
