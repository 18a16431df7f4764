"""Snakemake's `--logger reversal-invariance`: one display of progress for a whole study.

Every Snakemake in this environment imports this package, before any Snakefile. So it stays light,
and imports nothing of `reversal_invariance`, which a Snakefile takes from its own checkout.
"""

from snakemake_logger_plugin_reversal_invariance.handler import LogHandler

__all__ = ["LogHandler"]
