import os
import resource
import shutil
import signal
import subprocess
from contextlib import ExitStack

import psutil
import pytest

import prognos
from prognos.config.workspace import Workspace
from prognos.tracking.store import Store
from tests.processes import BIN, server, started, wait_until
from tests.stores import end_state, lay_two_outcomes, query, saved_work
from tests.synthetic import lay_workspace, patients

pytestmark = pytest.mark.xdist_group("unbroken")
PATIENT = {"patients": [{"age": 70, "marker": 0.5, "ward": "east"}]}


def workers_of(process):
    return [each for each in psutil.Process(process.pid).children() if "popen_loky" in " ".join(each.cmdline())]


def test_a_killed_worker_gets_a_message_and_the_next_try_continues(unbroken, tmp_path):
    with started(lay_two_outcomes(tmp_path), "prognos", "run", "--jobs=2", errors=subprocess.PIPE) as process:
        wait_until(lambda: saved_work(tmp_path), pause=0.003)
        workers_of(process)[0].kill()
        errors = process.communicate(timeout=90)[1].decode()
    assert process.returncode == 1 and "want of memory" in errors and "Traceback" not in errors
    assert saved_work(tmp_path) and not query(tmp_path, "SELECT 1 FROM runs WHERE status = 'RUNNING'")
    prognos.run(workspace=tmp_path, jobs=1)
    assert end_state(tmp_path) == unbroken


def test_workers_end_with_a_killed_driver(tmp_path):
    arguments = "run", "--jobs=2", "--trials=5000"
    with started(lay_workspace(tmp_path), "prognos", *arguments, errors=subprocess.PIPE) as process:
        # Until both are searching: a unit of work saves its fits in a folder of its own, arm by arm.
        wait_until(lambda: len({file.parents[1] for file in saved_work(tmp_path)}) > 1)
        assert len(workers_of(process)) == 2
        process.kill()
        # The workers share the driver's standard error, which ends only when they do.
        process.communicate(timeout=30)


def test_a_store_that_cannot_grow_gets_a_message_and_no_version(unbroken, tmp_path, cli):
    """A limit on the size of files stands in for a full disk, which only root could mount."""
    cli(lay_two_outcomes(tmp_path), "models")
    size = (tmp_path / "mlflow.db").stat().st_size + 30_000
    ran = subprocess.run(
        [BIN / "prognos", "run", "--jobs=1"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
    )
    assert ran.returncode == 1 and "disk" in ran.stderr and "Traceback" not in ran.stderr
    assert saved_work(tmp_path) and not query(tmp_path, "SELECT 1 FROM model_versions")
    prognos.run(workspace=tmp_path, jobs=1)
    assert end_state(tmp_path) == unbroken


@pytest.mark.parametrize(
    ("file", "damage"),
    [
        ("risk.onnx", lambda whole: whole[:-9]),
        ("model.json", lambda whole: whole[:-9]),
        ("model.json", lambda _: b"[1]"),
        ("model.json", lambda whole: whole.replace(b"contract", b"contrct")),
    ],
)
def test_a_damaged_model_is_refused_by_name(trained, tmp_path, cli, file, damage):
    (path,) = shutil.copytree(trained, tmp_path / "copy").glob(f"mlruns/**/{file}")
    path.write_bytes(damage(path.read_bytes()))
    ran = cli(tmp_path / "copy", "predict", "ward.death", "projects/ward/patients.csv", "--out", "risks.csv")
    assert ran.status == 2 and "The model ward.death/1 is damaged" in ran.err


def test_when_the_tracking_server_goes_the_champion_serves_and_the_search_survives(tmp_path, cli, monkeypatch):
    stored, root = tmp_path / "server", lay_workspace(tmp_path / "workspace", patients(700))
    stored.mkdir()
    start = "mlflow", "server", "--workers=1", "--backend-store-uri=sqlite:///team.db"
    monkeypatch.setenv("MLFLOW_SERVER_ENABLE_JOB_EXECUTION", "false")
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "1")
    with ExitStack() as outliving:
        with server(stored, *start) as tracking:
            monkeypatch.setenv("MLFLOW_TRACKING_URI", str(tracking.base_url))
            assert cli(root, "run", "--jobs=1", "--trials=0").status == 0
            service = outliving.enter_context(server(root, "prognos", "serve"))
            lay_workspace(root, patients(4000))
            run = outliving.enter_context(started(root, "prognos", "run", "--jobs=1", errors=subprocess.PIPE))
            wait_until(lambda: saved_work(root), pause=0.003)
            os.killpg(run.pid, signal.SIGSTOP)
        os.killpg(run.pid, signal.SIGCONT)
        errors = run.communicate(timeout=120)[1].decode()
        assert run.returncode == 1 and "does not answer" in errors and "Traceback" not in errors
        assert service.post("/models/ward.death/predict", json=PATIENT).json()["version"] == 1
        with server(stored, *start, port=tracking.base_url.port):
            ran = cli(root, "run", "--jobs=1", "--json")
            assert "Continuing" in ran.err and ran.json["outcomes"][0]["version"] == 2
            wait_until(lambda: service.post("/models/ward.death/predict", json=PATIENT).json()["version"] == 2)
            assert not Store(Workspace(root)).client.search_runs(["1"], "attributes.status = 'RUNNING'")
