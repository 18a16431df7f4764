# snakemake --profile profiles/slurm --configfile FILE. See docs/cluster.md.

# Your cluster. Left empty, SLURM's defaults apply.
default-resources:
  slurm_account: ""
  slurm_partition: &partition ""
set-resources:
  # For GPUs, name both kinds, as in "gpu,cpu": the controls train without one.
  train_pair: &training
    slurm_partition: *partition
  check_trained: *training
  score_pretrained: *training
# The most that one job may ask for, in minutes. Longer work goes on in its next attempt.
resources:
  runtime: 1440

# Otherwise that limit would apply to the sum over all running jobs.
set-resource-scopes:
  runtime: local
executor: slurm
jobs: 200
retries: 3
keep-going: true
latency-wait: 60
local-cores: 2
# sacct, the default, hangs on a cluster without accounting.
slurm-status-command: squeue
