"""Snakemake's lock outlives a killed Snakemake, and does not say whose it is."""

import subprocess
from pathlib import Path

import psutil

from reversal_invariance.cli.launching import snakemake
from reversal_invariance.errors import StudyError


def _snakemakes_here() -> dict[int, list[str]]:
    """The command line of each that runs in the working folder, by its process."""
    here, found = str(Path.cwd()), {}
    for process in psutil.process_iter(["cmdline", "cwd"]):
        words = process.info["cmdline"] or []
        # As in `python -P -m snakemake`, or `python .venv/bin/snakemake`.
        if process.info["cwd"] == here and "snakemake" in (Path(w).name for w in words[1:4]):
            found[process.pid] = words
    return found


def refuse_if_running(config: Path) -> None:
    for process, words in _snakemakes_here().items():
        if config.name in (Path(word.rpartition("=")[2]).name for word in words):
            raise StudyError(
                f"{config} is running already, in process {process}. Wait for that to end, or "
                "stop it, and ask again."
            )


def get_past_old_lock(config: Path) -> list[str]:
    """Returns any options that Snakemake needs for that. Unlocking frees every study here."""
    if _snakemakes_here():
        return ["--nolock"]
    # Whatever makes this fail will also stop the study, which then says why.
    subprocess.run(snakemake("--unlock", "--configfile", str(config)), capture_output=True)
    return []
