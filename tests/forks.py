"""`python -m snakemake`, forked from a process that has imported it, which takes most of a dry run.

Each line of input is one command, and the answer is its exit status. Nothing of ours is imported
beforehand, so each fork loads the source that lies beside its Snakefile.
"""

import gc
import importlib
import json
import os
import runpy
import signal
import sys


def become_snakemake(arguments, folder, environment, outputs, seconds):
    for stream, name in enumerate([os.devnull, *outputs]):
        os.dup2(os.open(name, os.O_RDWR), stream)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.path.insert(0, folder)
    sys.argv[1:] = arguments
    signal.alarm(seconds)
    runpy.run_module("snakemake", run_name="__main__", alter_sys=True)


def serve():
    for name in ("snakemake.cli", "snakemake.report.html_reporter", "smart_open"):
        importlib.import_module(name)
    gc.freeze()
    for line in sys.stdin:
        if not (child := os.fork()):
            return become_snakemake(*json.loads(line))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


if __name__ == "__main__":
    serve()
