"""A patient gets the same answer, however it is asked for."""

import pandas as pd
import pytest

import prognos
from tests.processes import server
from tests.synthetic import lay_workspace, patients

pytestmark = pytest.mark.xdist_group("trained")
PATIENTS = [
    {"age": 80, "marker": 1.25, "ward": "east"},
    {"age": 50.5, "marker": None, "ward": "north"},
    {"age": 61, "marker": -2, "ward": None},
    {"age": 70, "marker": 0, "ward": "west"},
]


@pytest.fixture(scope="module")
def service(trained):
    with server(trained, "prognos", "serve") as client:
        yield lambda patients: client.post("/models/ward.death/predict", json={"patients": patients})


@pytest.fixture(scope="module")
def expected(trained):
    risks = prognos.load("ward.death", workspace=trained).predict(pd.DataFrame(PATIENTS))["risk"]
    assert risks.nunique() == len(PATIENTS)
    return pytest.approx(risks.tolist(), abs=1e-9)


def test_our_service_agrees_alone_and_in_a_batch(service, expected):
    assert [each["risk"] for each in service(PATIENTS).json()["predictions"]] == expected
    assert [service([patient]).json()["predictions"][0]["risk"] for patient in PATIENTS] == expected


def test_mlflows_server_agrees_and_refuses_alike(trained, expected):
    arguments = "models", "serve", "-m", "models:/ward.death/Production", "--env-manager", "local"
    with server(trained, "mlflow", *arguments) as client:
        records = [*PATIENTS, PATIENTS[0] | {"age": 300}]
        *answers, refused = client.post("/invocations", json={"dataframe_records": records}).json()["predictions"]
    assert [each["risk"] for each in answers] == expected
    assert refused["risk"] is None and "at most 120" in refused["reason"]


def test_a_file_agrees(cli, trained, tmp_path, expected):
    pd.DataFrame(PATIENTS).to_csv(tmp_path / "new.csv", index=False)
    assert cli(trained, "predict", "ward.death", tmp_path / "new.csv", "--out", tmp_path / "risks.csv").status == 0
    assert pd.read_csv(tmp_path / "risks.csv")["risk"].tolist() == expected


@pytest.mark.parametrize(
    ("change", "field", "rule"),
    [
        ({"age": 300}, "age", "range"),
        ({"age": 30}, "age", "population"),
        ({"marker": "high"}, "marker", "type"),
        ({"agee": 70}, "agee", "unknown"),
    ],
)
def test_a_refusal_names_the_field_and_the_rule(service, change, field, rule):
    response = service([PATIENTS[0] | change])
    assert response.status_code == 422
    assert (response.json()["detail"][0]["field"], response.json()["detail"][0]["rule"]) == (field, rule)


def test_no_prediction_is_logged_by_default(service, trained):
    assert service(PATIENTS).status_code == 200
    assert not list(trained.glob(".prognos/predictions/*"))


def test_a_code_for_missing_means_the_same_to_a_caller_as_in_the_study(tmp_path):
    frame = patients().assign(ward=lambda frame: frame["ward"].mask(frame.index % 9 == 0, "99"))
    table = {"patients": {"file": "patients.csv", "missing": [-99, 99]}}
    prognos.run(workspace=lay_workspace(tmp_path, frame.fillna({"marker": -99}), tables=table), jobs=1, trials=0)
    model = prognos.load("ward.death/1", workspace=tmp_path)
    coded, blank = ({"age": [70], "marker": [marker], "ward": [ward]} for marker, ward in [(-99, 99), (None, None)])
    assert model.assess(coded)[0] == model.assess(blank)[0]
    pd.testing.assert_frame_equal(model.predict(pd.DataFrame(coded)), model.predict(pd.DataFrame(blank)))
