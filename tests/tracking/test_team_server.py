import multiprocessing
import os
from urllib.parse import quote

import pytest

from prognos.config.workspace import Workspace
from prognos.tracking.production import ALIAS, Production
from prognos.tracking.registry import Registry
from prognos.tracking.store import Store
from tests.processes import NO_CONDA, as_mlproject, command, server
from tests.synthetic import lay_workspace, patients, write_yaml
from tests.team import PASSWORD, team_server

pytestmark = pytest.mark.xdist_group("team")
ROUNDS = 40


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    return tmp_path_factory.mktemp("server")


@pytest.fixture(scope="module")
def users(stored):
    with team_server(stored) as users:
        yield users


@pytest.fixture(scope="module")
def home(users, tmp_path_factory):
    """The researcher's workspace, after the main job."""
    root = as_mlproject(lay_workspace(tmp_path_factory.mktemp("researcher")))
    ran = command(root, "mlflow", "run", ".", **users[0], **NO_CONDA)
    assert ran.returncode == 0, ran.stderr
    assert PASSWORD not in ran.stdout + ran.stderr
    return root


@pytest.fixture
def log_in(users, monkeypatch):
    def log_in(number, **changes):
        for name, value in (users[number] | changes).items():
            monkeypatch.setenv(name, value)

    return log_in


def test_the_main_job_stores_its_model_on_the_server_and_no_credential_anywhere(home, stored, trained, log_in, cli):
    patients(20, seed=3).to_csv(home / "new.csv", index=False)
    assert cli(trained, "predict", "ward.death", home / "new.csv", "--out", home / "alone.csv").status == 0
    log_in(0)
    assert cli(home, "predict", "ward.death", "new.csv", "--out", "team.csv").status == 0
    assert (home / "team.csv").read_text() == (home / "alone.csv").read_text()
    assert list(stored.rglob("risk.onnx")) and not list(home.rglob("risk.onnx")) and not (home / "mlflow.db").exists()
    runs = Store(Workspace(home)).client.search_runs(["0", "1"])
    assert {run.info.status for run in runs} == {"FINISHED"} and PASSWORD not in repr(runs)
    files = [file for folder in (home, stored) for file in folder.rglob("*") if file.is_file()]
    assert not [file for file in files if PASSWORD.encode() in file.read_bytes()]


def test_a_colleague_without_the_evidence_serves_evaluates_and_promotes(home, users, log_in, cli, tmp_path):
    log_in(0)
    write_yaml(home / "mlruns_config/promotion.yaml", {"approval": True})
    lay_workspace(home, patients(4000))
    (result,) = cli(home, "run", "--jobs=1", "--json").json["outcomes"]
    assert "awaits a person's approval" in result["reason"]

    log_in(1)
    patients(3000, seed=7).to_csv(tmp_path / "new.csv", index=False)
    assert cli(tmp_path, "promote", "ward.death/2", "--json").json["promoted"]
    compared = cli(tmp_path, "promote", "ward.death/1", "--on", "new.csv", "--json").json["criteria"][-1]
    assert "of another file" in compared["text"]
    assert cli(tmp_path, "rollback", "ward.death").status == 0
    assert cli(tmp_path, "promote", "ward.death/2", "--force", "--reason", "agreed").status == 0
    evaluated = cli(tmp_path, "evaluate", "ward.death", "new.csv", "--json").json
    assert evaluated["metrics"]["auroc"] > 0.7 and "could not be looked for" in " ".join(evaluated["notes"])
    for arguments in (
        ["models"],
        ["history", "ward.death"],
        ["monitor", "ward.death", "new.csv"],
        ["ui", "--no-browser"],
    ):
        assert cli(tmp_path, *arguments).status == 0
    with server(tmp_path, "prognos", "serve", **users[1]) as client:
        answer = client.post(
            "/models/ward.death/predict", json={"patients": [{"age": 70, "marker": 1, "ward": "east"}]}
        )
    assert answer.json()["version"] == 2


def test_tracking_yaml_names_the_server(home, users, log_in, cli, tmp_path, monkeypatch):
    log_in(1)
    monkeypatch.delenv("MLFLOW_TRACKING_URI")
    write_yaml(
        lay_workspace(tmp_path).joinpath("mlruns_config/tracking.yaml"), {"uri": users[1]["MLFLOW_TRACKING_URI"]}
    )
    (tmp_path / "projects/ward").rename(tmp_path / "projects/other")
    assert cli(tmp_path, "run", "--jobs=1", "--trials=0", "--json").json["outcomes"][0]["promoted"]
    patients(400, seed=7).to_csv(tmp_path / "new.csv", index=False)
    assert cli(tmp_path, "recalibrate", "other.death", "new.csv", "--json").json["version"] == 2
    assert not (tmp_path / "mlflow.db").exists()


def test_a_wrong_or_misplaced_password_is_named_and_never_repeated(users, log_in, cli, tmp_path):
    address = users[0]["MLFLOW_TRACKING_URI"]
    log_in(0, MLFLOW_TRACKING_URI=address.replace("://", f"://researcher:{quote(PASSWORD, safe='')}@"))
    ran = cli(tmp_path, "ui", "--no-browser")
    assert ran.status == 0 and address in ran.err
    log_in(0, MLFLOW_TRACKING_URI=(wrong := address.replace("://", "://researcher:mistaken@")))
    ran = cli(tmp_path, "models")
    assert ran.status == 2 and "MLFLOW_TRACKING_PASSWORD" in ran.err and "mistaken" not in ran.err
    write_yaml(tmp_path / "mlruns_config/tracking.yaml", {"uri": wrong})
    ran = cli(tmp_path, "models")
    assert ran.status == 2 and "holds a password" in ran.err and "mistaken" not in ran.err


def race(root, login, racer, barrier):
    os.environ.update(login)
    registry = Registry(Store(Workspace(root)))
    versions = registry.versions("race.death")
    for number in range(ROUNDS):
        champion = registry.champion("race.death")
        barrier.wait(90)
        registry.crown(versions[racer + 2 * (number % 2)], champion, "forced", "a race")
        barrier.wait(90)
        barrier.wait(90)


def test_promotions_racing_from_two_workspaces_converge_on_one_champion(home, users, log_in, tmp_path):
    log_in(0)
    store = Store(Workspace(home))
    client, first = store.client, store.client.get_model_version("ward.death", "1")
    client.create_registered_model("race.death", {"prognos.model": "true"})
    for _ in range(4):
        client.create_model_version("race.death", first.source, first.run_id)
    context = multiprocessing.get_context("spawn")
    barrier = context.Barrier(3)
    for racer, login in enumerate(users):
        context.Process(target=race, args=(tmp_path / str(racer), login, racer, barrier), daemon=True).start()
    for number in range(ROUNDS):
        barrier.wait(90)
        barrier.wait(90)
        alias = client.get_registered_model("race.death").aliases[ALIAS]
        versions = client.search_model_versions("name = 'race.death'")
        assert [each.version for each in versions if each.current_stage == "Production"] == [alias]
        assert int(alias) in ((3, 4) if number % 2 else (1, 2))
        barrier.wait(90)
    changes = Production(store, "race.death").changes()
    assert {change.action for change in changes} == {"forced"} and changes[-1].step == ROUNDS
