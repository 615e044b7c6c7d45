import os
import random
import signal
import subprocess
import time

import pytest

import prognos
from prognos.config.workspace import Workspace
from prognos.tracking.runs import Run
from prognos.tracking.store import Store
from tests.processes import NO_CONDA, as_mlproject, command, started, wait_until
from tests.stores import end_state, lay_two_outcomes, query, saved_work
from tests.synthetic import QUICK, lay_workspace, patients, write_yaml

pytestmark = pytest.mark.xdist_group("unbroken")

# A learner that counts its fits, and stops the run at one of them.
COUNTING = """
import os
from pathlib import Path
from sklearn.linear_model import LogisticRegression
from prognos.methods.learners.logistic import export_linear
from prognos.methods.method import Method

class Counting(LogisticRegression):
    def fit(self, X, y, sample_weight=None):
        log = Path(os.environ["FITS"])
        if len(log.read_text().split()) == int(os.environ["STOP_AT"]):
            raise KeyboardInterrupt
        log.write_text(f"{log.read_text()} {self.random_state % 100}")
        return super().fit(X, y, sample_weight)

METHOD = Method(Counting(), {"C": {"low": 0.01, "high": 10.0}}, export_linear)
"""
# Too brief a moment to find by polling.
DIES_AT_A_TABLE = """
import os, sys, prognos

def watch(event, arguments):
    if event == "open" and "reports" in str(arguments[0]) and str(arguments[0]).endswith(".csv"):
        os._exit(9)

sys.addaudithook(watch)
prognos.run(jobs=1)
"""
MOMENTS = {
    "making the store": lambda root: list(root.glob(".prognos/*/draft.db")),
    "searching": lambda root: len(saved_work(root)) > 5,
    "logging trials": lambda root: query(root, "SELECT 1 FROM tags WHERE value = 'trial'"),
    "storing the model": lambda root: list(root.glob("mlruns/*/*/artifacts/model")),
    "registering": lambda root: query(root, "SELECT 1 FROM model_versions"),
    "promoting": lambda root: query(
        root, "SELECT 1 FROM registered_model_tags WHERE key LIKE '%intent%' OR key LIKE '%change%'"
    ),
    "the second outcome": lambda root: query(root, "SELECT 1 FROM model_versions WHERE name = 'ward.stay'"),
}


def kill_at(root, moment, *words, delay=0.0, **environment):
    with started(root, *words, errors=subprocess.PIPE, **environment) as process:
        wait_until(lambda: process.poll() is not None or MOMENTS[moment](root), pause=0.003)
        time.sleep(delay)
        assert process.poll() is None, f"it ended before {moment}: {process.stderr.read().decode()}"
        os.killpg(process.pid, signal.SIGKILL)
        # A launcher's child may die later than it does, and holds its locks and standard error until then.
        process.communicate(timeout=60)


@pytest.mark.parametrize(
    "moments",
    [
        ["making the store", "searching", "logging trials", "promoting"],
        ["storing the model", "registering", "the second outcome"],
    ],
    ids=["early", "late"],
)
def test_a_run_that_is_killed_again_and_again_ends_as_an_unbroken_one(unbroken, tmp_path, cli, moments):
    delays = random.Random(0)
    lay_two_outcomes(tmp_path)
    for moment in moments:
        kill_at(tmp_path, moment, "prognos", "run", "--jobs=1", delay=delays.uniform(0, 0.01))
    ran = cli(tmp_path, "run", "--jobs=1", "--json")
    assert "Continuing" in ran.err
    assert [(each["version"], each["promoted"]) for each in ran.json["outcomes"]] == [(1, True), (1, True)]
    assert end_state(tmp_path) == unbroken


def test_a_kill_while_the_report_is_written_leaves_no_draft_among_its_files(unbroken, tmp_path):
    assert command(lay_two_outcomes(tmp_path), "python", "-c", DIES_AT_A_TABLE).returncode == 9
    prognos.run(workspace=tmp_path, jobs=1)
    assert end_state(tmp_path) == unbroken


def test_a_killed_launcher_is_closed_and_damaged_work_is_done_again(unbroken, tmp_path):
    kill_at(as_mlproject(lay_two_outcomes(tmp_path)), "logging trials", "mlflow", "run", ".", **NO_CONDA)
    assert query(tmp_path, "SELECT status FROM runs WHERE experiment_id = 0") == [("RUNNING",)]
    # As after a power cut: some files are empty, some cut short, and some hold zeros.
    files = sorted(saved_work(tmp_path))
    assert len(files) >= 4
    for number, file in enumerate(files):
        whole = file.read_bytes()
        file.write_bytes([b"", whole[:-50], whole[:200] + bytes(100) + whole[300:], whole][number % 4])
    prognos.run(workspace=tmp_path, jobs=1)
    assert query(tmp_path, "SELECT status FROM runs WHERE experiment_id = 0") == [("KILLED",)]
    assert end_state(tmp_path) == unbroken


@pytest.fixture
def fits(tmp_path, monkeypatch):
    """Runs a workspace, perhaps stopping it, and returns the inner fold of each fit."""
    lay_workspace(tmp_path, protocol="counting")
    write_yaml(tmp_path / "protocols/counting.yaml", QUICK | {"arms": {"own": "counting"}, "prepare": ["robust_scale"]})
    (tmp_path / "methods").mkdir()
    (tmp_path / "methods/counting.py").write_text(COUNTING)
    monkeypatch.setenv("FITS", str(log := tmp_path / "fits"))

    def fits(stop_at):
        log.write_text("")
        monkeypatch.setenv("STOP_AT", str(stop_at))
        try:
            prognos.run(workspace=tmp_path, jobs=1)
        except KeyboardInterrupt:
            assert len(log.read_text().split()) == stop_at
        return log.read_text().split()

    return fits


def test_finished_trials_are_not_fitted_again(fits):
    whole = fits(-1)
    assert len(whole) > 4 + 13
    assert fits(4) + fits(13) + fits(-1) == whole


@pytest.mark.parametrize(
    "change",
    [
        lambda root: (
            patients()
            .assign(marker=lambda f: f["marker"].mask(f["age"] == 90))
            .to_csv(root / "projects/ward/patients.csv", index=False)
        ),
        lambda root: lay_workspace(root, protocol="counting", seed=400),
        lambda root: write_yaml(
            root / "protocols/counting.yaml",
            QUICK | {"arms": {"own": "counting"}, "prepare": ["mean_impute", "standardise"]},
        ),
        lambda root: (root / "methods/counting.py").write_text(f"{COUNTING}# Changed.\n"),
        "version",
    ],
    ids=["data", "study", "protocol", "method", "version"],
)
def test_a_change_never_resumes_from_stale_work(fits, tmp_path, monkeypatch, change):
    first = fits(2)
    (stale,) = tmp_path.glob(".prognos/work/ward/*")
    monkeypatch.setattr("prognos.search.versions.__version__", "99") if change == "version" else change(tmp_path)
    assert fits(2) == first and not stale.exists()


def test_a_rollback_between_the_kill_and_the_resume_stands(tmp_path, cli):
    prognos.run(workspace=lay_workspace(tmp_path, patients(700)), jobs=1, trials=0)
    lay_workspace(tmp_path, patients(4000))
    with started(tmp_path, "prognos", "run", "--jobs=1") as process:
        wait_until(lambda: query(tmp_path, "SELECT 1 FROM registered_model_aliases WHERE version = 2"), pause=0.003)
        os.killpg(process.pid, signal.SIGKILL)
    assert cli(tmp_path, "rollback", "ward.death").status == 0
    assert cli(tmp_path, "run", "--jobs=1", "--json").json["outcomes"][0]["version"] == 2
    assert query(tmp_path, "SELECT version FROM registered_model_aliases") == [(1,)]


def test_a_live_run_is_left_alone(tmp_path):
    store = Store(Workspace(tmp_path))
    with Run.start(store, store.experiment("ward"), "live"):
        Store(Workspace(tmp_path))
        assert query(tmp_path, "SELECT status FROM runs") == [("RUNNING",)]
    assert not list(tmp_path.glob(".prognos/running/*/*"))


def test_the_very_first_commands_may_start_at_once(unbroken, tmp_path):
    as_mlproject(lay_two_outcomes(tmp_path))
    with (
        started(tmp_path, "mlflow", "run", ".", "-P", "outcome=death", **NO_CONDA) as first,
        started(tmp_path, "prognos", "run", "--outcome=stay", "--jobs=1") as second,
        started(tmp_path, "prognos", "models") as third,
    ):
        assert [each.wait(180) for each in (first, second, third)] == [0, 0, 0]
    assert end_state(tmp_path) == unbroken
