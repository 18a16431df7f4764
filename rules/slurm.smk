# Keeps the SLURM plugin from waiting for ever. Left alone, version 2.8 takes three kinds of job to
# be running still: one that SLURM has forgotten, one that it preempted and did not requeue, and
# one that sacct lists as "CANCELLED by" someone.

import subprocess

# Snakemake has loaded it wherever it is installed.
slurm_plugin = sys.modules.get("snakemake_executor_plugin_slurm")

# sacct lags, and a job that is being requeued passes through PREEMPTED.
STATUS_CHECKS_OF_GRACE = 3


def fail_lost_jobs(executor):
    """A job that fails is retried, and a run then goes on from its checkpoint."""
    check, query = executor.check_active_jobs, slurm_plugin.query_job_status
    grace = STATUS_CHECKS_OF_GRACE * workflow.executor_settings.init_seconds_before_status_checks
    active, lost_since = [], {}

    async def check_active_jobs(jobs):
        active[:] = [job.external_jobid for job in jobs]
        async for job in check(jobs):
            yield job

    async def query_job_status(*arguments):
        statuses, seconds = await query(*arguments)
        if statuses is None:
            return statuses, seconds
        statuses = {job: status.partition(" ")[0] for job, status in statuses.items()}
        for job in active:
            # SLURM lists the waiting tasks of an array under one id.
            is_task = "_" in job and any(job.split("_")[0] == id.split("_")[0] for id in statuses)
            status = statuses.get(job, "PENDING" if is_task else "forgotten")
            if status not in ("forgotten", "PREEMPTED"):
                lost_since.pop(job, None)
            elif time.monotonic() - lost_since.setdefault(job, time.monotonic()) > grace:
                logger.warning(f"SLURM has {status.lower()} job {job}, so it counts as failed.")
                # If it lives on unlisted, it must not run beside its retry.
                subprocess.run(["scancel", job], capture_output=True)
                statuses[job] = "FAILED"
        return statuses, seconds

    executor.check_active_jobs = check_active_jobs
    slurm_plugin.query_job_status = query_job_status
