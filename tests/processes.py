"""Starts the real commands, as a user would."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from itertools import count
from pathlib import Path

import httpx

BIN = Path(sys.executable).parent
ROOT = Path(__file__).parent.parent
NO_CONDA = {"PATH": "/usr/bin:/bin", "CONDA_EXE": "", "MLFLOW_CONDA_HOME": ""}
# Below the ports that the system hands out, and apart for each process, so none is taken while its server starts.
PORTS = count(11_000 + os.getpid() % 400 * 50)
# uvicorn drops an idle connection after 5 s. httpx would too, and might send on it just as it closes.
LIMITS = httpx.Limits(keepalive_expiry=1)


def as_mlproject(folder):
    for name in "MLproject", "conda.yaml":
        shutil.copy(ROOT / name, folder)
    return folder


def command(folder, program, *arguments, **environment):
    return subprocess.run(
        [BIN / program, *map(str, arguments)], cwd=folder, env=os.environ | environment, capture_output=True, text=True
    )


def free_port():
    while True:
        with suppress(OSError), socket.create_server(("127.0.0.1", port := next(PORTS))):
            return port


def wait_until(condition, seconds=120, pause=0.1):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(pause)
    return result


@contextmanager
def started(folder, program, *arguments, errors=None, **environment):
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"} | environment
    process = subprocess.Popen(
        [BIN / program, *map(str, arguments)], cwd=folder, env=environment, stderr=errors, start_new_session=True
    )
    try:
        yield process
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGTERM)
        try:
            process.wait(60)
        finally:
            # What hangs must not slow the tests that follow.
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def server(folder, program, *arguments, probe="/health", port=None, **environment):
    """Yields a client of the server, once that answers."""
    port = port or free_port()
    with (
        started(folder, program, *arguments, "--port", port, **environment) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60, limits=LIMITS) as client,
    ):

        def answers():
            assert process.poll() is None, "the server ended"
            try:
                return client.get(probe)
            except httpx.TransportError:
                return None

        wait_until(answers)
        yield client


@contextmanager
def files_served(folder):
    """Yields the folder's address."""
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as files:
        threading.Thread(target=files.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{files.server_port}"
        finally:
            files.shutdown()
