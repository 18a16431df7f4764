# Snakemake reads this by itself. A job that was killed simply runs again.
rerun-incomplete: true
# Keys and the snapshot say what is current, so Snakemake's notes on params and code are not needed.
rerun-triggers: mtime
# The default scheduler's solver is built for x86 alone, and fails on Apple Silicon without Rosetta.
scheduler: greedy
