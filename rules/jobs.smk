# How a job is started, and what it asks of a machine.

import math
import shlex

from snakemake.settings.types import DeploymentMethod

from reversal_invariance.study import warm
from reversal_invariance.study.inputs import text_bytes
from reversal_invariance.study.needs import needs_of, needs_of_run

DEPLOYED = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
# Otherwise glibc hands memory back after each training step, and faults it in again.
ALLOCATOR = {"MALLOC_TRIM_THRESHOLD_": "1000000000", "MALLOC_MMAP_THRESHOLD_": "33554432"}
TRAINING_ENV = f"../envs/training{'-cuda' if study.training.device == 'gpu' else ''}.yaml"


onstart:
    # Snakemake 9.27's limit on job submissions leaves one more timer ticking for every finished
    # job, which soon takes a third of a core. On a cluster, `jobs` in the profile is the limit.
    workflow.scheduler.job_rate_limiter = None
    if workflow.local_exec and not DEPLOYED and sys.platform == "linux":
        warm.start(ALLOCATOR | {"PYTHONPATH": str(ROOT / "src")})


onerror:
    logger.warning("The target `incomplete` makes tables from the runs that have finished.")


def define_stage_commands():
    """`stage SCRIPT LOG ...` runs a script, and copies what it prints to the log.

    Snakemake's own `script:` would let a conda job import the launcher's packages.
    """
    threads = "${OMP_NUM_THREADS:-1}"
    python = (
        f"PYTHONPATH={shlex.quote(str(ROOT/ 'src'))} "
        f"RAYON_NUM_THREADS={threads} POLARS_MAX_THREADS={threads} "
        + ("python" if DEPLOYED else shlex.quote(sys.executable))
    )
    script = f'{shlex.quote(str(SCRIPTS))}/"$1".py "${{@:3}}" 2>&1 | tee "$2" >&2'
    allocator = " ".join(map("=".join, ALLOCATOR.items()))
    prefix = (
        f"set -euo pipefail; stage() {{ {python} {script}; }}; "
        f"training_stage() {{ {allocator} {python} -m {warm.__name__} {script}; }}; "
    )
    shell.executable("bash")
    shell.prefix(prefix.replace("{", "{{").replace("}", "}}"))


define_stage_commands()


def growing(amount):
    """A request that doubles with each retry. `amount` is a number, or a function of wildcards."""

    def request(wildcards, attempt):
        return math.ceil(amount(wildcards) if callable(amount) else amount) * 2 ** (attempt - 1)

    return request


def by_text(base, per_megabyte, at_most=math.inf):
    """A request that follows the size of the corpus, or of a sample of `at_most` megabytes."""

    def amount(wildcards):
        manifest = Path(paths.manifest.format(corpus=wildcards.corpus))
        size = json.loads(manifest.read_bytes())["bytes"] if manifest.exists() else 0
        return base + per_megabyte * min(at_most, size / 1e6)

    return growing(amount)


def by_source(base, per_megabyte):
    """The same, before the corpus has been read."""
    return growing(lambda w: base + per_megabyte * (text_bytes(study.sources[w.corpus]) or 0) / 1e6)


def by_model(name):
    def amount(wildcards):
        if "task" in wildcards.keys():
            return getattr(needs_of_run(study, experiments, run_of(wildcards)), name)
        return getattr(needs_of(study, cell_of(wildcards)), name)

    return amount


def checking_megabytes(wildcards):
    """The checks are one process, however many ranks trained the model."""
    return by_model("megabytes")(wildcards) / study.schedule(cell_of(wildcards))[0].devices


def checking_minutes(wildcards):
    return len(study.seeds[cell_of(wildcards)]) * by_model("scoring_minutes")(wildcards)


TRAINING_RESOURCES = {
    "mem_mb": growing(by_model("megabytes")),
    "runtime": growing(by_model("minutes")),
    "gpu": by_model("gpus"),
}
