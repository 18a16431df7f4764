# Ends a workflow that Ctrl-C has stopped with one line on how to go on.

import atexit
import signal
import sys
import threading

interrupted = threading.Event()


def stop_on_interrupt(*_):
    """Snakemake stops its jobs on SystemExit too, and that prints no traceback at other times."""
    interrupted.set()
    sys.exit(130)


def say_how_to_resume():
    if interrupted.is_set():
        print(
            "Interrupted. Finished work is kept: run the same command again to resume.",
            file=sys.stderr,
        )


# A program that calls Snakemake from Python keeps its own handling.
IS_COMMAND = workflow.is_main_process and "snakemake" in sys.argv[0]
if (
    IS_COMMAND
    and threading.current_thread() is threading.main_thread()
    and signal.getsignal(signal.SIGINT) is signal.default_int_handler
):
    signal.signal(signal.SIGINT, stop_on_interrupt)
    atexit.register(say_how_to_resume)
