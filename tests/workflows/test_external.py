import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

import prognos
from prognos.config.source import Source
from prognos.config.workspace import Workspace
from prognos.errors import InputError
from prognos.evaluation.recalibration import Line
from prognos.tracking.registry import Registry
from prognos.tracking.store import Store
from prognos.workflows.external import TRAINED_ON, external_patients
from tests.synthetic import patients, write_yaml

MAPPING = {
    "source": "harbour",
    "tables": {"patients": {"file": "harbour.csv"}},
    "id": "number",
    "derive": {"age": "months / 12", "ward": "'east' if wing == 3 else 'south' if wing == 2 else 'north'"},
    "predictors": ["age", "ward"],
    "absent": ["marker"],
    "outcomes": {"death": {"column": "status", "event": "dead", "no_event": "alive"}},
}


@pytest.fixture(scope="module")
def home(trained, tmp_path_factory):
    return shutil.copytree(trained, tmp_path_factory.mktemp("external") / "home")


def read(root, file, model="ward.death/1", name=None):
    registry = Registry(Store(Workspace(root)))
    return external_patients(Workspace(root), registry, registry.find(model), Source(file=str(file)), name)


def removed(found):
    return {step.reason: step.removed for step in found.flow}


def lay_harbour(folder, frame, **changes):
    theirs = {"number": frame["id"], "months": frame["age"] * 12, "status": np.where(frame["died"], "dead", "alive")}
    theirs["wing"] = frame["ward"].map({"north": 1, "south": 2, "east": 3})
    pd.DataFrame(theirs).to_csv(folder / "harbour.csv", index=False)
    write_yaml(folder / "harbour.yaml", {key: value for key, value in (MAPPING | changes).items() if value})
    return folder / "harbour.yaml"


def test_a_doubled_baseline_risk_is_found_and_mended(cli, home, tmp_path):
    frame = patients(3000, seed=1)
    true = expit(
        -1.8 + 0.05 * (frame["age"] - 65) + 1.5 * (frame["marker"].abs() > 1) + 0.5 * (frame["ward"] == "east")
    )
    frame["died"] = (np.random.default_rng(1).random(len(frame)) < 2 * true).astype(int)
    frame.to_csv(file := tmp_path / "new.csv", index=False)
    found = cli(home, "evaluate", "ward.death/1", file, "--json").json
    assert 1.5 < found["metrics"]["oe_ratio_low"] < found["metrics"]["oe_ratio_high"] < 2.3
    assert Registry(Store(Workspace(home))).find("ward.death/1").tags["external.latest"] == found["run_id"]

    mended = cli(home, "recalibrate", "ward.death/1", file, "--slope", "--json").json
    assert mended["metrics"]["oe_ratio"] == pytest.approx(1, abs=0.02)
    assert mended["promoted"], mended["reason"]
    old, new = (prognos.load(name, workspace=home) for name in ("ward.death/1", "ward.death"))
    line = Line(mended["intercept"], mended["slope"])
    np.testing.assert_allclose(new.predict(frame)["risk"], line(old.predict(frame)["risk"].to_numpy()), atol=1e-9)
    assert new.question.average_risk == pytest.approx(mended["observed_risk"])

    pd.concat([patients(), frame, patients(200, seed=2)]).to_csv(file, index=False)
    assert read(home, file, "ward.death").ids.str.startswith("P2-").all()


def test_a_table_of_unlike_patients_replaces_the_champion_only_on_a_persons_word(cli, trained, tmp_path):
    root, frame = shutil.copytree(trained, tmp_path / "home"), patients(6000, seed=5).query("ward != 'north'")
    frame.loc[np.random.default_rng(5).random(len(frame)) < 0.2, "died"] = 1
    frame.to_csv(file := tmp_path / "unlike.csv", index=False)
    held = cli(root, "recalibrate", "ward.death/1", file, "--slope", "--json").json
    assert not held["promoted"] and all(each["met"] for each in held["criteria"])
    assert "differ from the training patients (ward" in held["reason"]
    assert Registry(Store(Workspace(root))).champion("ward.death").number == 1
    assert cli(shutil.copytree(root, tmp_path / "copy"), "promote", "ward.death/2", "--json").json["promoted"]
    assert cli(root, "recalibrate", "ward.death/1", file, "--slope", "--source", "ward", "--json").json["promoted"]


def test_a_mapped_hospital_gets_the_same_risks_and_a_model_of_its_own(cli, home, tmp_path):
    frame = patients().set_index("id", drop=False)
    found = read(home, file := lay_harbour(tmp_path, frame))
    expected = prognos.load("ward.death/1", workspace=home).predict(frame.assign(marker=np.nan))["risk"].dropna()
    np.testing.assert_allclose(found.risk, expected[found.ids], atol=1e-9)
    assert len(found.risk) == len(expected)

    registry = Registry(Store(Workspace(home)))
    before = len(registry.versions("ward.death"))
    refused = cli(home, "recalibrate", "ward.death/1", file)
    assert refused.status == 2
    assert "--as NAME" in refused.err
    assert cli(home, "recalibrate", "ward.death/1", file, "--as", "harbour.death", "--json").json["version"] == 1
    assert len(registry.versions("ward.death")) == before
    refused = cli(home, "promote", "ward.death/1", "--on", file)
    assert refused.status == 2 and "cannot decide which version serves" in " ".join(refused.err.split())
    with pytest.raises(InputError, match=TRAINED_ON):
        read(home, home / "projects/ward/patients.csv", "harbour.death/1", "ward")


def test_training_patients_are_detected_only_within_their_source(home, tmp_path):
    old, new = patients().query("age >= 45"), patients(300, seed=3).query("age >= 45")
    pd.concat([old, new]).to_csv(file := tmp_path / "both.csv", index=False)
    found = read(home, file)
    assert (removed(found)[TRAINED_ON], set(found.ids)) == (len(old), set(new["id"]))
    assert "--source NAME" in found.notes[-1]
    assert len(read(home, file, name="harbour").ids) == len(old) + len(new)
    new.drop(columns="id").to_csv(file, index=False)
    assert "could not be looked for" in read(home, file).notes[-1]


def test_refused_rows_enter_the_flow_by_reason(home, tmp_path):
    frame = patients(300, seed=4).assign(age=[30] * 7 + [150] * 3 + [60] * 290)
    frame.to_csv(file := tmp_path / "new.csv", index=False)
    assert sorted(count for reason, count in removed(read(home, file)).items() if "refused" in reason) == [3, 7]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"absent": None}, "no column 'marker'.*list it under 'absent'"),
        ({"source": None}, "must say whose patients"),
        ({"outcomes": {"stroke": {"column": "status"}}}, "no outcome 'death'"),
        ({"follow_up": {"time": "stay", "horizon": 30}}, "horizon must be the model's own"),
    ],
)
def test_a_mapping_must_ask_the_models_question(home, tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        read(home, lay_harbour(tmp_path, patients(200, seed=5), **changes))


@given(st.floats(-3, 3), st.floats(0, 2))
def test_a_line_in_the_graph_is_the_fitted_line_even_twice_over(model, intercept, slope):
    function = model.function
    line, matrix = Line(intercept, slope), np.random.default_rng(0).normal(size=(20, len(function.encoder.labels)))
    twice = line.after(line.after(function)).of_matrix(matrix)
    np.testing.assert_allclose(twice, line(line(function.of_matrix(matrix))), atol=1e-9)


def test_new_patients_categories_take_the_models_spelling(home, tmp_path):
    frame = patients(300, seed=5)
    frame.assign(ward=frame["ward"].where(frame.index % 2 == 0, frame["ward"].str.upper())).to_csv(tmp_path / "a.csv")
    assert set(read(home, tmp_path / "a.csv", name="other").column("ward")) == {"east", "north", "south"}
