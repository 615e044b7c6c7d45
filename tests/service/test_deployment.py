"""One real server, with a token, small limits and the prediction log, over a registry that keeps changing."""

import json
import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime
from threading import Event

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logit

import prognos
from prognos.config.workspace import Workspace
from prognos.service.champions import Served
from prognos.tracking.registry import Registry
from prognos.tracking.store import Store
from tests.processes import server, wait_until
from tests.synthetic import lay_workspace, patients, write_yaml

pytestmark = pytest.mark.xdist_group("deployment")
NAME, TOKEN = "ward.death", "a-token-for-this-test"
PREDICT, JSON = f"/models/{NAME}/predict", {"Content-Type": "application/json"}
PATIENT = {"age": 80, "marker": 1.25, "ward": "east"}
SETTINGS = {"refresh_seconds": 0.1, "max_body_bytes": 20_000, "max_patients": 200, "max_explained": 2}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = lay_workspace(tmp_path_factory.mktemp("deployed"))
    for seed in (0, 1):
        patients(seed=seed).to_csv(root / "projects/ward/patients.csv", index=False)
        prognos.run("ward", workspace=root, jobs=1)
    write_yaml(root / "serving/service.yaml", SETTINGS | {"prediction_log": True})
    return root


@pytest.fixture(scope="module")
def registry(root):
    return Registry(Store(Workspace(root)))


@pytest.fixture(scope="module")
def client(root):
    with server(root, "prognos", "serve", PROGNOS_TOKEN=TOKEN) as client:
        client.headers["Authorization"] = f"Bearer {TOKEN}"
        yield client


def ask(client, *patients, **options):
    return client.post(PREDICT, json={"patients": patients or [PATIENT], **options})


def point(registry, number):
    registry.store.client.set_registered_model_alias(NAME, "champion", str(number))


def switch(registry, client, number):
    point(registry, number)
    wait_until(lambda: ask(client).json()["version"] == number, 30)


def test_twenty_promotions_and_rollbacks_fail_no_request(registry, client):
    frame = pd.DataFrame([PATIENT])
    risks = {n: registry.load(registry.find(f"{NAME}/{n}")).predict(frame)["risk"][0] for n in (1, 2)}
    assert abs(risks[1] - risks[2]) > 1e-4
    done = Event()

    def load(size):
        responses = []
        while not done.wait(0.01):
            responses.append(ask(client, *[PATIENT] * size))
        return responses

    switch(registry, client, 1)
    with ThreadPoolExecutor(3) as pool:
        loads = [pool.submit(load, size) for size in (1, 1, 120)]
        try:
            for number in (2, 1) * 10:
                switch(registry, client, number)
        finally:
            done.set()
    for responses in (each.result() for each in loads):
        assert {response.status_code for response in responses} == {200}
        answers = [response.json() for response in responses]
        assert {answer["version"] for answer in answers} == {1, 2}
        assert all(abs(p["risk"] - risks[a["version"]]) < 1e-9 for a in answers for p in a["predictions"])


def test_the_old_version_serves_until_a_damaged_one_is_mended(root, registry, client):
    switch(registry, client, 1)
    graph = next(root.glob(f"mlruns/*/{registry.find(f'{NAME}/2').run_id}/**/risk.onnx"))
    whole = graph.read_bytes()
    graph.write_bytes(whole[:100])
    try:
        point(registry, 2)
        assert "will not load" in wait_until(lambda: client.get("/health").json()["problems"], 30)[0]
        assert client.get("/health").json()["status"] == "degraded"
        assert ask(client).json()["version"] == 1
    finally:
        graph.write_bytes(whole)
    wait_until(lambda: client.get("/health").json() == {"status": "ok", "problems": [], "models": {NAME: 2}}, 30)


def test_the_service_outlasts_a_broken_registry(root, client):
    with closing(sqlite3.connect(root / "mlflow.db", timeout=30)) as database:
        database.execute("alter table registered_models rename to away")
        try:
            assert "registry" in wait_until(lambda: client.get("/health").json()["problems"], 30)[0]
            assert ask(client).status_code == 200
            assert "prognos_healthy 0.0" in client.get("/metrics").text
        finally:
            database.execute("alter table away rename to registered_models")
    wait_until(lambda: client.get("/health").json()["status"] == "ok", 30)


@pytest.mark.parametrize("header", [b"", b"Bearer wrong", b"Bearer \xe9", f"Basic {TOKEN}".encode()])
def test_without_the_token_only_the_page_and_a_bare_health_are_open(client, header):
    headers = {"Authorization": header}
    assert client.post(PREDICT, json={"patients": [PATIENT]}, headers=headers).status_code == 401
    assert {client.get(path, headers=headers).status_code for path in ("/models", "/metrics", "/openapi.json")} == {401}
    assert client.get("/health", headers=headers).json().keys() == {"status", "problems"}
    for path in "/", "/calculator.js", "/calculator.css":
        assert "default-src 'none'" in client.get(path, headers=headers).headers["Content-Security-Policy"]


def test_another_address_needs_a_token(cli, root, monkeypatch):
    monkeypatch.delenv("PROGNOS_TOKEN", raising=False)
    # A folder with no model, so that nothing could listen even if the guard failed.
    (empty := root / "empty").mkdir()
    ran = cli(lay_workspace(empty), "serve", "--host", "0.0.0.0")
    assert ran.status == 2 and "PROGNOS_TOKEN" in ran.err


def test_a_preview_is_marked_unlogged_and_closed_to_foreign_names(root, registry, client):
    switch(registry, client, 1)
    log = root / f".prognos/predictions/{NAME}.jsonl"
    before = log.read_bytes()
    with server(root, "prognos", "serve", "--preview", f"{NAME}/2", PROGNOS_TOKEN="") as preview:
        for said in ask(preview).json(), preview.get("/models").json()["models"][0]:
            assert (said["version"], said["preview"]) == (2, True)
        assert preview.get("/models", headers={"Host": "localhost.example:80"}).status_code == 403
        assert preview.get("/models", headers={"Host": "[::1]:80"}).status_code == 200
    assert log.read_bytes() == before


def test_each_line_of_the_log_begins_with_its_time(root, registry, client, tmp_path):
    switch(registry, client, 1)
    file = tmp_path / "errors.txt"
    with file.open("w") as errors, server(root, "prognos", "serve", errors=errors) as other:
        with socket.create_connection(("127.0.0.1", other.base_url.port)) as connection:
            connection.sendall(b"not HTTP\r\n\r\n")
            connection.recv(100)
        point(registry, 2)
        wait_until(lambda: "Now serving" in file.read_text(), 30)
    switch(registry, client, 2)
    lines = [line.split() for line in file.read_text().splitlines() if line != "Stopped."]
    assert [line[1:3] for line in lines] == [["INFO", "Serving"], ["WARNING", "Invalid"], ["INFO", "Now"]]
    assert all(datetime.fromisoformat(line[0]).tzinfo for line in lines)


def test_bodies_and_batches_are_limited(client):
    assert ask(client, *[PATIENT] * 200).status_code == 200
    assert "at most 200" in ask(client, *[PATIENT] * 201).json()["detail"][0]["message"]
    assert "at most 2 " in ask(client, *[PATIENT] * 3, explain=True).json()["detail"][0]["message"]
    assert client.post(PREDICT, content=iter([b" " * 7000] * 3), headers=JSON).status_code == 413
    assert client.post(PREDICT, content=json.dumps({"patients": [PATIENT]})).status_code == 415


def test_an_answer_gives_the_group_and_on_request_the_contributions(registry, client):
    served = Served.load(registry, registry.find(f"{NAME}/{ask(client).json()['version']}"))
    low, high = ask(client, PATIENT | {"age": 46, "marker": 0}, PATIENT, explain=True).json()["predictions"]
    assert low["risk"] < served.model.question.threshold < high["risk"]
    assert (low["group"], high["group"]) == ("lower", "higher")
    assert sum(high["contributions"].values()) == pytest.approx(logit(high["risk"]) - served.explainer.baseline)
    assert ask(client).json()["predictions"][0].keys() == {"risk", "group", "warnings"}


def test_the_catalogue_and_openapi_follow_the_contract(client):
    age, marker, _ = client.get("/models").json()["models"][0]["inputs"]
    assert (age["nullable"], age["minimum"], age["maximum"], marker["nullable"]) == (False, 0, 120, True)
    schema = client.get("/openapi.json").json()["components"]["schemas"][f"{NAME}.Patient"]
    assert schema["required"] == list(PATIENT)
    assert [each["type"] for each in schema["properties"].values()] == [
        "number",
        ["number", "null"],
        ["string", "null"],
    ]


def test_the_log_holds_answered_patients_only(root, client):
    answer = ask(client, PATIENT | {"marker": None}).json()
    refused = ask(client, PATIENT | {"age": 31337})
    assert refused.status_code == 422 and "31337" not in refused.text
    log = root / f".prognos/predictions/{NAME}.jsonl"
    line = json.loads(log.read_text().splitlines()[-1])
    assert datetime.fromisoformat(line.pop("time")).tzinfo
    risk = answer["predictions"][0]["risk"]
    assert line == {"version": answer["version"], "inputs": PATIENT | {"marker": None}, "risk": risk}
    assert log.stat().st_mode & 0o077 == 0


def test_a_callers_text_becomes_no_label(client):
    assert client.post("/models/invented/predict", json={}).status_code == 404
    text = client.get("/metrics").text
    assert 'prognos_requests_total{model="",status="404"} 1.0' in text and "invented" not in text


@pytest.mark.parametrize("field", ["marker", "ward"])
@pytest.mark.parametrize(
    "value", ["NaN", "-Infinity", "1e999", "9" * 5000, "[" * 5000 + "]" * 5000, '"\\ud800"', "{}"], ids=lambda v: v[:9]
)
def test_what_is_no_value_is_refused(client, field, value):
    body = json.dumps({"patients": [PATIENT | {field: "?"}]}).replace('"?"', value)
    assert client.post(PREDICT, content=body, headers=JSON).status_code == 422


@given(st.fixed_dictionaries({"marker": st.floats() | st.integers() | st.text(), "ward": st.none() | st.text()}))
def test_any_value_gets_a_risk_or_a_refusal(client, values):
    response = client.post(PREDICT, content=json.dumps({"patients": [PATIENT | values], "explain": True}), headers=JSON)
    assert response.status_code == 422 or 0 <= response.json()["predictions"][0]["risk"] <= 1
