"""Starts local jobs as forks of a process that has imported their libraries.

Those imports take longer than a small job. A fork is still a process of its own, with the job's
arguments, environment and output, so its results are those of a cold start.

    python -m reversal_invariance.study.warm KIND SCRIPT [ARGUMENT ...]
"""

import atexit
import gc
import importlib
import json
import os
import runpy
import signal
import socket
import socketserver
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from pathlib import Path

_SECONDS_TO_SAVE = 30
# For each kind of job. None of these starts a pool of threads before its first use.
_LIBRARIES = {
    "training": ("reversal_invariance.training.framework", "torch._dynamo", "scipy.stats"),
    "data": ("datasets", "regex", "scipy.stats", "tokenizers"),
    "table": ("polars", "seaborn", "scipy.stats"),
}
# Otherwise glibc hands memory back after each training step, and faults it in again.
ALLOCATOR = {"MALLOC_TRIM_THRESHOLD_": "1000000000", "MALLOC_MMAP_THRESHOLD_": "33554432"}


def _address(kind: str) -> str:
    """The variable that holds it."""
    return f"REVERSAL_INVARIANCE_{kind.upper()}_SOCKET"


def _exit_status(arguments: list[str]) -> int:
    sys.argv = arguments
    try:
        runpy.run_path(arguments[0], run_name="__main__")
    except SystemExit as stop:
        if isinstance(stop.code, str):
            print(stop.code, file=sys.stderr)
        return int(bool(stop.code))
    except Exception:
        traceback.print_exc()
        return 1
    return 0


class _Job(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        self.server.socket.close()  # type: ignore[attr-defined]
        for stream, descriptor in enumerate(socket.recv_fds(self.request, 1, 2)[1], start=1):
            os.dup2(descriptor, stream)
        arguments, folder, environment = json.loads(self.rfile.readline())
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        threading.Thread(target=self._die_with_caller, daemon=True).start()
        status = _exit_status(arguments)
        sys.stdout.flush()
        self.wfile.write(bytes([status]))
        os._exit(status)

    def _die_with_caller(self) -> None:
        self.request.recv(1)
        os.kill(os.getpid(), signal.SIGTERM)  # A run then saves itself after the step in hand.
        time.sleep(_SECONDS_TO_SAVE)
        os._exit(1)


class _Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    max_children = request_queue_size = 4096
    kind: str

    def verify_request(self, *_: object) -> bool:
        """Imports at the first job, so that a workflow with no such job pays nothing."""
        for name in (*_LIBRARIES[self.kind], "pydantic.type_adapter"):
            importlib.import_module(name)
        gc.freeze()  # Or each fork's collector would touch, and so copy, every object.
        return True

    def stop_with_workflow(self) -> None:
        """Standard input closes however the workflow ends."""
        os.read(0, 1)
        self.shutdown()


def serve(kind: str) -> None:
    # Ctrl-C ends each caller, whose job then stops in good order.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with tempfile.TemporaryDirectory() as folder, _Server(f"{folder}/jobs", _Job) as server:
        server.kind = kind
        print(server.server_address, flush=True)
        threading.Thread(target=server.stop_with_workflow, daemon=True).start()
        server.serve_forever(poll_interval=0.1)


def start() -> None:
    """Make the jobs that this process starts from now on warm, unless they are already."""
    source = {"PYTHONPATH": str(Path(__file__).parents[2]), "OMP_NUM_THREADS": "1"}
    servers = {
        kind: subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve({kind!r})"],
            env={**os.environ, **source, **(ALLOCATOR if kind == "training" else {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        for kind in _LIBRARIES
        if _address(kind) not in os.environ
    }
    for kind, server in servers.items():
        assert server.stdout
        os.environ[_address(kind)] = server.stdout.readline().strip()
        atexit.register(server.communicate)


def _run(kind: str, *arguments: str) -> int | str:
    if not (address := os.environ.get(_address(kind))):
        os.execv(sys.executable, [sys.executable, "-P", *arguments])
    with socket.socket(socket.AF_UNIX) as caller:
        caller.connect(address)
        socket.send_fds(caller, [b"."], [1, 2])
        caller.sendall(json.dumps([arguments, str(Path.cwd()), dict(os.environ)]).encode() + b"\n")
        status = caller.recv(1)
    return status[0] if status else "Error: the job was killed, perhaps for lack of memory."


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_run(*sys.argv[1:]))
