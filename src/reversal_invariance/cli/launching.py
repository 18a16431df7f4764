"""Hands over to Snakemake."""

import os
import sys
from typing import NoReturn

from reversal_invariance import SNAKEFILE

# Set to anything, it leaves the console to Snakemake.
PLAIN_OUTPUT = "REVERSAL_INVARIANCE_SNAKEMAKE_OUTPUT"


def snakemake(*arguments: str) -> list[str]:
    return [sys.executable, "-P", "-m", "snakemake", "--snakefile", SNAKEFILE, *arguments]


def become_snakemake(*arguments: str) -> NoReturn:
    sys.stdout.flush()
    os.execv(sys.executable, snakemake(*arguments))
