"""Kills a whole study again and again."""

import os
import random
import re
import signal
import subprocess
import time
from contextlib import suppress

import pytest

import smoke

pytestmark = pytest.mark.deployment

KILLS = 20
# A value of the store, or a job that writes tables.
BEGUN = re.compile(r"of this job: |rule \w+_tables?:$", re.M)
WAYS = [
    (os.kill, [signal.SIGKILL]),
    (os.killpg, [signal.SIGKILL]),
    (os.killpg, [signal.SIGTERM, signal.SIGKILL]),
]


def strike(folder, generator):
    """Kill Snakemake alone, or with all its jobs, soon after work has begun. False if it ended."""
    command = smoke.command(folder, "tables")
    # A file, since jobs that outlive Snakemake would die of a closed pipe.
    log = folder.with_suffix(".log")
    options = {"env": smoke.COLD, "start_new_session": True}
    with log.open("w") as errors, subprocess.Popen(command, stderr=errors, **options) as study:
        wanted = generator.randint(1, 4)
        while study.poll() is None and len(BEGUN.findall(log.read_text())) < wanted:
            time.sleep(0.05)
        time.sleep(generator.expovariate(1))
        if study.poll() is not None:
            assert study.returncode == 0, log.read_text()
            return False
        kill, numbers = generator.choice(WAYS)
        for number in numbers:
            with suppress(ProcessLookupError):
                kill(study.pid, number)
            time.sleep(0.5)
    smoke.run([*command, "--unlock"])
    return True


def test_twenty_kills_change_no_table(local, tmp_path):
    """On a fast machine a study ends before the kills do, and the rest go to another one."""
    generator, kills, studies = random.Random(0), 0, 0
    while kills < KILLS:
        studies += 1
        folder = tmp_path / str(studies)
        smoke.spare_jobs(local, folder)
        while kills < KILLS and strike(folder, generator):
            kills += 1
        smoke.run(smoke.command(folder, "tables"))
        assert smoke.tables(folder) == smoke.tables(local)
        assert not [*folder.glob("results/**/.*"), *folder.glob("results/*/store/drafts/*")]
