import os
import signal
from pathlib import Path

import pandas as pd
import pytest

import prognos
from prognos.workflows.progress import Progress
from tests.processes import started, wait_until
from tests.stores import client_of
from tests.synthetic import lay_workspace, patients


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda frame: frame.assign(age=frame["age"].mask(frame.index < 7, -3)), "7 of 1,200 rows fail"),
        (lambda frame: frame.drop(columns="age"), "age must be a column"),
    ],
)
def test_bad_data_stops_at_the_gate(cli, tmp_path, damage, message):
    ran = cli(lay_workspace(tmp_path, damage(patients())), "run", "ward")
    assert ran.status == 3
    assert message in ran.err
    client = client_of(tmp_path)
    (run,) = client.search_runs(["1"])
    assert run.info.status == "FAILED"
    assert [each.path for each in client.list_artifacts(run.info.run_id)] == ["validation.json"]
    assert not client.search_registered_models()


def test_two_workers_give_the_same_model_as_one(trained, tmp_path):
    shuffled = patients().sample(frac=1, random_state=0)
    prognos.run("ward", workspace=lay_workspace(tmp_path, shuffled), jobs=2)
    new = patients(100, seed=5)
    one, two = (prognos.load("ward.death", workspace=root).predict(new) for root in (trained, tmp_path))
    pd.testing.assert_frame_equal(one, two, check_exact=True)


def test_no_patient_reaches_the_store_a_report_or_a_model(trained):
    marks = [b"P0-0000", *(repr(value).encode()[:12] for value in patients()["marker"].dropna())]
    files = [trained / "mlflow.db", *(path for path in (trained / "mlruns").rglob("*") if path.is_file())]
    assert any(path.name == "risk.onnx" for path in files)
    for path in files:
        content = path.read_bytes() if "code" not in path.parts else b""
        assert not any(mark in content for mark in marks), path
        assert path.suffix not in (".pkl", ".skops", ".parquet")
    (evidence,) = (trained / ".prognos/evidence").iterdir()
    assert pd.read_parquet(evidence)["patient"].str.startswith("P0-").all()


def test_a_declined_version_is_promoted_only_by_force_with_a_reason(cli, tmp_path):
    (result,) = cli(lay_workspace(tmp_path, known_at_index=False), "run", "ward", "--jobs=1", "--json").json["outcomes"]
    assert not result["promoted"] and "known_at_index" in result["reason"]
    assert cli(tmp_path, "promote", "ward.death/1").status == 4
    assert cli(tmp_path, "promote", "ward.death/1", "--force").status == 2
    assert cli(tmp_path, "promote", "ward.death/1", "--force", "--reason", "a pilot").status == 0
    (listed,) = cli(tmp_path, "models", "--json").json["models"]
    assert listed["stage"] == "Production" and "a pilot" in listed["reason"]


def test_ctrl_c_leaves_no_run_running(tmp_path):
    client = client_of(lay_workspace(tmp_path))
    with started(tmp_path, "prognos", "run", "ward", "--trials", "5000") as process:
        wait_until(lambda: client.search_runs(["1"]))
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(60) != 0
    assert [run.info.status for run in client.search_runs(["1"])] == ["KILLED"]


def test_a_promotion_by_alias_moves_the_stage_too(cli, tmp_path):
    prognos.run("ward", workspace=lay_workspace(tmp_path, known_at_index=False), jobs=1)
    client = client_of(tmp_path)
    client.set_registered_model_alias("ward.death", "champion", "1")
    assert "outside the gate" in cli(tmp_path, "models").out
    assert client.get_model_version("ward.death", "1").current_stage == "Production"


def test_a_study_that_is_edited_while_it_runs_is_logged_as_it_was_read(tmp_path):
    file = lay_workspace(tmp_path) / "projects/ward/study.yaml"
    as_read = file.read_bytes()

    class Editing(Progress):
        def step(self, *_):
            file.write_text("half: [typed")

    (outcome,) = prognos.run(workspace=tmp_path, jobs=1, trials=0, progress=Editing()).outcomes
    assert Path(outcome.report).with_name("study.yaml").read_bytes() == as_read


def test_a_patient_who_lacks_far_more_than_any_in_training_gets_no_risk(tmp_path):
    frame = patients()
    frame = frame.assign(a=frame.index % 7, b=frame.index % 11, c=frame.index % 13)
    inputs = ["age", "marker", "ward", "a", "b", "c"]
    prognos.run(workspace=lay_workspace(tmp_path, frame, predictors=inputs), jobs=1, trials=0)
    patient = {"age": 70, "marker": 1, "ward": "east", "a": None, "b": None, "c": None}
    model = prognos.load("ward.death/1", workspace=tmp_path)
    answers = model.predict(pd.DataFrame([patient, patient | {"ward": None}]))
    assert answers["risk"].notna().tolist() == [True, False]
    assert answers["reason"][1] == "too little is known: a risk needs at least 3 of the model's 6 inputs"
