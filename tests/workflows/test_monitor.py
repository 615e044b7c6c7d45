import json
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

import prognos
from benchmarks.false_alarms import false_alarms
from prognos.config.workspace import Workspace
from prognos.evaluation.drift import compare
from prognos.tracking.store import Store
from prognos.workflows.external import TRAINED_ON
from tests.synthetic import PREDICTORS, lay_workspace, patients


def with_glucose(rows, seed):
    glucose = np.random.default_rng([seed, 1]).lognormal(np.log(110), 0.25, rows).round()
    return patients(rows, seed).assign(glucose=glucose)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("monitored")
    lay_workspace(folder, with_glucose(1200, 0), predictors=[*PREDICTORS, "glucose"])
    prognos.run("ward", workspace=folder, jobs=1)
    return folder


def alarms(drift):
    return {(shift.name, shift.aspect) for shift in drift.shifts if shift.alarm}


def test_glucose_in_another_unit_is_flagged_in_fifty_patients(cli, root):
    frame = with_glucose(50, 1)
    frame.to_csv(root / "same.csv", index=False)
    assert cli(root, "monitor", "ward.death/1", "same.csv").status == 0
    frame.assign(glucose=(frame["glucose"] / 18).round(1)).to_csv(root / "mmol.csv", index=False)
    ran = cli(root, "monitor", "ward.death/1", "mmol.csv", "--json")
    (shift,) = (each for each in ran.json["drift"]["shifts"] if each["hint"])
    assert (ran.status, ran.json["alarm"], shift["name"], shift["alarm"]) == (3, True, "glucose", True)
    assert "glucose in mmol/L and mg/dL" in shift["hint"]


@pytest.mark.parametrize(("size", "batches"), [(50, 60), (500, 40), (50_000, 3)])
def test_the_same_population_seldom_raises_an_alarm(model, size, batches):
    assert false_alarms(model, size, batches) <= 0.05 * batches


def test_each_kind_of_drift_is_named(model):
    frame = patients(600, 2)
    some = frame.index % 3 == 0
    assert ("marker", "missing") in alarms(compare(model, [frame.assign(marker=frame["marker"].mask(some))]))
    assert ("ward", "values") in alarms(compare(model, [frame.assign(ward=frame["ward"].mask(some, "west"))]))
    assert ("rows", "refused") in alarms(compare(model, [frame.assign(age=frame["age"].mask(some, 999))]))
    assert ("risk", "risk") in alarms(compare(model, [frame[frame["age"] > 75]]))


def test_patients_outside_the_population_change_no_test(model):
    frame, young = patients(500, 3), patients(2000, 4).assign(age=20.0, marker=9.0)
    assert compare(model, [frame, young]).shifts == compare(model, [frame]).shifts
    assert compare(model, [young]).alarm


def test_the_log_is_read_up_to_a_half_written_line(cli, root):
    ran = cli(root, "monitor", "ward.death/1", "--json")
    assert ran.status == 2 and "service.yaml" in ran.json["error"]
    rows = json.loads(with_glucose(200, 5).to_json(orient="records"))
    times = [datetime.now(UTC) - timedelta(days=days) for days in (50, 1) for _ in range(100)]
    lines = [json.dumps({"time": time.isoformat(), "inputs": row}) for time, row in zip(times, rows, strict=True)]
    log = Store(Workspace(root)).local("predictions") / "ward.death.jsonl"
    log.write_text("\n".join([*lines, lines[0][:30]]))
    ran = cli(root, "monitor", "ward.death/1", "--json")
    assert (ran.status, ran.json["drift"]["rows"], ran.json["notes"]) == (0, 100, [])
    assert cli(root, "monitor", "ward.death/1", "--days", 60, "--json").json["drift"]["rows"] == 200


def test_miscalibration_is_placed_in_its_period(cli, root):
    frame = with_glucose(2000, 6).assign(seen=np.repeat(pd.to_datetime(["2024-03-01", "2025-03-01"]), 1000))
    frame.loc[(frame.index >= 1000) & (frame.index % 3 == 0), "died"] = 1
    frame.to_csv(root / "known.csv", index=False)
    ran = cli(root, "monitor", "ward.death/1", "--outcomes", "known.csv", "--date", "seen", "--json")
    assert ran.status == 3, ran.err
    _, before, after = ran.json["periods"]
    assert (before["alarms"], after["name"], after["alarms"][0]) == ([], "2025-03", "oe_ratio")


def test_another_hospitals_ids_are_not_taken_for_training_patients(cli, root):
    with_glucose(300, 7).assign(id=pd.read_csv(root / "projects/ward/patients.csv")["id"]).to_csv(root / "theirs.csv")
    asked = ("monitor", "ward.death/1", "--outcomes", "theirs.csv", "--json")
    assert any(TRAINED_ON in note for note in cli(root, *asked).json["notes"])
    assert cli(root, *asked, "--source", "harbour").json["periods"][0]["patients"] > 250


@pytest.mark.parametrize(
    ("arguments", "said"),
    [(["--days", "0"], "Bad usage"), (["absent.csv"], "absent.csv"), (["--date", "seen"], "goes with --outcomes")],
)
def test_bad_usage_gives_one_json_document(cli, root, arguments, said):
    ran = cli(root, "monitor", "ward.death/1", *arguments, "--json")
    assert ran.status == 2 and said in ran.json["error"]
