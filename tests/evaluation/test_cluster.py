import os
import signal
import subprocess
from contextlib import ExitStack
from functools import partial

import pytest
from distributed import Client

from tests.processes import command, free_port, started, wait_until
from tests.stores import end_state, lay_two_outcomes, saved_work
from tests.synthetic import lay_workspace, write_yaml

pytestmark = pytest.mark.xdist_group("unbroken")
QUIET = {"DASK_LOGGING__DISTRIBUTED": "error"}


@pytest.fixture
def cluster(tmp_path_factory, request):
    """A client, the scheduler's process, and a function that starts a worker in a folder of its own."""
    address = f"tcp://127.0.0.1:{(port := free_port())}"
    settings = getattr(request, "param", {})
    with ExitStack() as stack:

        def start(*arguments):
            folder = tmp_path_factory.mktemp("machine")
            local = "--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"
            return stack.enter_context(started(folder, "dask", *arguments, *local, **QUIET, **settings))

        scheduler = start("scheduler", f"--port={port}")
        client = stack.enter_context(Client(address, timeout=90, set_as_default=False))
        yield client, scheduler, partial(start, "worker", address, "--nthreads=1", "--no-nanny")


def is_searching(client):
    return any("_work" in key for keys in client.processing().values() for key in keys)


def test_a_cluster_gives_the_same_models_even_if_a_worker_is_killed(cluster, unbroken, tmp_path):
    client, _, start_worker = cluster
    first, _ = start_worker(), start_worker()
    client.wait_for_workers(2, 90)
    write_yaml(lay_two_outcomes(tmp_path) / "mlruns_config/tracking.yaml", {"scheduler": client.scheduler.address})
    with started(tmp_path, "prognos", "run") as run:
        wait_until(
            lambda: any(file.suffix == ".gz" for file in saved_work(tmp_path)) and is_searching(client), pause=0.003
        )
        os.killpg(first.pid, signal.SIGKILL)
        assert run.wait(180) == 0
    assert end_state(tmp_path) == unbroken
    wait_until(lambda: not any(client.has_what().values()), 30)


def test_each_worker_gets_the_predictors_once(cluster, tmp_path, cli):
    client, _, start_worker = cluster
    start_worker(), start_worker()
    client.wait_for_workers(2, 90)
    # A worker that is still importing would leave all the units to the other.
    client.run(lambda: __import__("prognos.evaluation.workers") and None)
    assert cli(lay_two_outcomes(tmp_path), "run", "--repeats", 3, "--scheduler", client.scheduler.address).status == 0

    def arrivals(dask_worker):
        stored = [event[0] for event in dask_worker.state.log if event[1] == "put-in-memory"]
        return sum("held" in key for key in stored), sum("_work" in key for key in stored)

    frames, units = zip(*client.run(arrivals).values(), strict=True)
    assert frames == (1, 1) and min(units) > 1


@pytest.mark.parametrize("cluster", [{"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "0"}], indirect=True, ids=[""])
@pytest.mark.parametrize("lost", ["scheduler", "workers"])
def test_a_cluster_that_fails_gets_a_message(cluster, tmp_path, lost):
    client, scheduler, start_worker = cluster
    worker = start_worker()
    arguments = "run", "--trials=5000", "--scheduler", client.scheduler.address
    client.wait_for_workers(1, 90)
    with started(lay_workspace(tmp_path), "prognos", *arguments, errors=subprocess.PIPE) as run:
        wait_until(lambda: is_searching(client))
        os.killpg((scheduler if lost == "scheduler" else worker).pid, signal.SIGKILL)
        errors = run.communicate(timeout=120)[1].decode()
    assert run.returncode == 1 and "the same command continues" in errors and "Traceback" not in errors


def test_a_worker_with_other_code_is_refused_even_if_it_joins_late(cluster, tmp_path):
    client, _, start_worker = cluster
    first = start_worker()
    client.wait_for_workers(1, 90)
    (tmp_path / "other.py").write_text("import prognos\nprognos.__version__ = '0.0.1'\n")
    arguments = "run", "--trials=5000", "--scheduler", client.scheduler.address
    with started(lay_workspace(tmp_path), "prognos", *arguments, errors=subprocess.PIPE) as run:
        wait_until(lambda: is_searching(client))
        start_worker("--preload", tmp_path / "other.py")
        os.killpg(first.pid, signal.SIGKILL)
        late = run.communicate(timeout=180)[1].decode()
    early = command(tmp_path, "prognos", *arguments)
    assert run.returncode == early.returncode == 2
    assert "has prognos 0.0.1" in late and "has prognos 0.0.1" in early.stderr
    assert "Searching" in late and "Searching" not in early.stderr


def test_a_malformed_address_is_bad_usage(tmp_path, cli):
    ran = cli(lay_workspace(tmp_path), "run", "--scheduler", "tcp://127.0.0.1:notaport")
    assert ran.status == 2 and "tcp://HOST:PORT" in ran.err


def test_none_of_dasks_loggers_prints_an_error(tmp_path):
    """Which of them speaks when a scheduler is lost is a matter of timing, so each is made to."""
    script = """
import logging
from prognos.evaluation.cluster import _silence_dask
_silence_dask()
for name in [name for name in logging.root.manager.loggerDict if name.startswith(("distributed", "tornado"))]:
    print(name)
    logging.getLogger(name).error("lost")
"""
    ran = command(tmp_path, "python", "-c", script)
    assert "distributed.client" in ran.stdout.split() and ran.stderr == ""
