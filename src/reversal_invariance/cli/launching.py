"""Hands over to Snakemake."""

import os
import sys
from typing import NoReturn

from reversal_invariance import SNAKEFILE

# The package snakemake_logger_plugin_reversal_invariance. With `=`, a target can follow it.
LOGGER = "--logger=reversal-invariance"


def snakemake(*arguments: str) -> list[str]:
    return [sys.executable, "-P", "-m", "snakemake", "--snakefile", SNAKEFILE, *arguments]


def become_snakemake(*arguments: str) -> NoReturn:
    sys.stdout.flush()
    os.execv(sys.executable, snakemake(*arguments))
