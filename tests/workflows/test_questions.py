"""Whole runs of studies that ask more than a plain label."""

import numpy as np
import pandas as pd
import pytest

import prognos
from tests.cohort.test_weights import simulate
from tests.synthetic import lay_workspace, patients, write_yaml


def test_risks_stay_calibrated_when_sicker_patients_drop_out_sooner(tmp_path):
    frame, time, status, truth = simulate(0.8, rows=12_000, seed=1)
    table = frame.assign(id=range(len(frame)), years=time, died=(status == 1).astype(int))
    follow_up = {"time": "years", "horizon": 1, "unit": "years"}
    lay_workspace(tmp_path, table, [], include=None, predictors=list(frame), follow_up=follow_up)
    (result,) = prognos.run("ward", workspace=tmp_path, protocol="default", trials=0, jobs=1).outcomes
    risk = prognos.load("ward.death/1", workspace=tmp_path).predict(frame)["risk"]
    sickest = truth > np.quantile(truth, 0.8)
    assert risk.mean() == pytest.approx(truth.mean(), abs=0.015)
    assert risk[sickest].mean() == pytest.approx(truth[sickest].mean(), abs=0.04)
    assert "conditioned on sickness" in (tmp_path / result.report).read_text("utf-8")


def test_derived_columns_travel_with_a_model_tested_by_site(tmp_path):
    frame = patients().assign(seen=pd.Timestamp("2020-06-01"))
    frame["born"] = frame["seen"] - pd.to_timedelta((frame.pop("age") * 365.25).round(), unit="D")
    derive = {"days": "seen - born", "age": "days / 365.25"}
    lay_workspace(tmp_path, frame, derive=derive, predictors=["age", "marker"], site="ward")
    write_yaml(tmp_path / "protocols/sites.yaml", {"extends": "default", "evaluation": {"scheme": "site"}})
    (result,) = prognos.run("ward", workspace=tmp_path, protocol="sites", trials=0, jobs=1).outcomes
    assert result.evaluation == "leaving out each of 3 sites in turn"
    new = pd.DataFrame({"seen": "2024-01-01", "born": ["1934-01-01", "1974-01-01", "2010-01-01", "1800-01-01"]})
    answers = prognos.load("ward.death/1", workspace=tmp_path).predict(new.assign(marker=0))
    assert answers["risk"][0] > 2 * answers["risk"][1]
    assert "only for patients with age >= 45" in answers["reason"][2] and "at most 120" in answers["reason"][3]


def test_a_study_written_by_hand_gets_a_suite_and_may_ask_for_a_recurring_event(cli, tmp_path):
    frame = patients(100).assign(age=70, days=400)
    tables = {"patients": {"file": "patients.csv"}, "stays": {"file": "stays.csv", "time": "day"}}
    outcomes = {"stay": {"table": "stays", "recurs": True}}
    lay_workspace(tmp_path, frame, tables=tables, outcomes=outcomes, follow_up={"time": "days", "horizon": 365})
    stays = pd.DataFrame({"id": [*frame["id"][:30], *frame["id"][20:45]], "day": [-5] * 30 + [100] * 25})
    stays.to_csv(tmp_path / "projects/ward/stays.csv", index=False)
    (tmp_path / "validation/ward.json").unlink()
    (summary,) = cli(tmp_path, "check", "ward", "--json").json["outcomes"]
    assert (summary["at_risk"], summary["events"]) == (100, 25)
    assert '"column": "age"' in (tmp_path / "validation/ward.json").read_text()
