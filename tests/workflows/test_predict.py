import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import prognos
from prognos.config.source import Source
from prognos.errors import UnsettledError
from prognos.tables.read import read_blocks
from prognos.tables.scanning import SAMPLE_ROWS
from prognos.workflows.inputs import input_blocks, read_inputs
from tests.synthetic import lay_workspace, patients, write_yaml

HISTORY = [{"table": "drugs", "summaries": ["count", "any"], "window_days": 365}]
TABLES = {"patients": {"file": "patients.csv"}, "drugs": {"file": "drugs.csv", "time": "day", "code": "drug"}}
STUDY = {"tables": TABLES, "id": "id", "history": HISTORY, "index": {"column": "seen"}}


@pytest.fixture(scope="module")
def claims(tmp_path_factory):
    """`ward.death/1` here also takes a coded category, a flag and a history of drugs."""
    random, frame = np.random.default_rng(0), patients(600)
    frame["stage"], frame["smokes"] = random.choice(["1", "2", "3"], 600), random.choice(["Yes", "No"], 600)
    frame["seen"] = "2020-06-01"
    frame["marker"] = frame["marker"].astype(object).mask(frame["marker"] < -1.5, "<-1.5")
    frame.loc[0, "marker"] = ">9"
    tables = TABLES | {"patients": {"file": "patients.csv", "types": {"stage": "text"}}}
    study = STUDY | {"tables": tables, "predictors": ["age", "marker", "stage", "smokes"]}
    root = lay_workspace(tmp_path_factory.mktemp("claims"), frame, **study)
    drugs = {"id": random.choice(frame["id"], 1500), "day": "2020-01-01", "drug": random.choice(["A01", "B02"], 1500)}
    pd.DataFrame(drugs).to_csv(root / "projects/ward/drugs.csv", index=False)
    prognos.run("ward", workspace=root, jobs=1, trials=0)
    return root


@pytest.fixture
def predict(cli, tmp_path):
    def call(root, file, out="risks.csv"):
        ran = cli(root, "predict", "ward.death/1", tmp_path / file, "--out", tmp_path / out, "--json")
        if ran.status:
            return ran, None
        if out.endswith(".parquet"):
            return ran, pd.read_parquet(tmp_path / out)
        return ran, pd.read_csv(tmp_path / out, dtype={"id": str})

    return call


@pytest.mark.parametrize(
    ("file", "writer", "out"),
    [("a.csv", "to_csv", "b.parquet"), ("a.parquet", "to_parquet", "b.csv"), ("a.csv.gz", "to_csv", "b.csv")],
)
def test_a_file_gets_exactly_the_risks_of_python(trained, model, predict, tmp_path, file, writer, out):
    frame = patients(2500, seed=1)
    getattr(frame, writer)(tmp_path / file, index=False)
    ran, risks = predict(trained, file, out)
    np.testing.assert_array_equal(risks["risk"], model.predict(frame)["risk"])
    assert risks["id"].tolist() == frame["id"].tolist()
    assert sum(ran.json["refused"].values()) == (frame["age"] < 45).sum()


@pytest.mark.parametrize(("row", "marker"), [("007;70;1,5;east", 1.5), ("007;70;;EAST", np.nan)])
def test_one_row_needs_no_others_to_be_read(trained, model, predict, tmp_path, row, marker):
    (tmp_path / "a.csv").write_text(f"id;age;marker;ward\n{row}\n")
    expected = model.predict(pd.DataFrame({"age": [70], "marker": [marker], "ward": ["east"]}))["risk"][0]
    assert predict(trained, "a.csv")[1][["id", "risk"]].to_numpy().tolist() == [["007", expected]]


def test_refused_rows_keep_their_place(trained, model, predict, tmp_path):
    rows = "a,70,<0.5,east\n,,,\nb,70,1,east\nc,700,1,east\nTotal,84,2,\n"
    (tmp_path / "a.csv").write_text(f"Ward list\nid,age,marker,ward\n{rows}")
    ran, risks = predict(trained, "a.csv")
    assert risks["risk"].notna().tolist() == risks["reason"].isna().tolist() == [False, False, True, False, False]
    assert "marker must be a number" in risks["reason"][0]
    assert "the header is row 2" in ran.json["notes"][0]
    assert pd.concat(read_inputs(model, Source(file=str(tmp_path / "a.csv"))))["id"].tolist() == ["a", "b", "c"]


def test_only_the_bounds_of_training_get_a_risk(claims, cli, tmp_path):
    model, out = prognos.load("ward.death/1", workspace=claims), tmp_path / "out.csv"
    new = pd.DataFrame(dict.fromkeys(model.inputs, 0), range(5)).assign(age=70, stage="1", smokes="No")
    new["marker"] = ["<-1.5", "< -1,5", "-1,5", "<1", ">9"]
    new.to_csv(tmp_path / "new.csv", sep=";", index=False)
    assert cli(claims, "predict", "ward.death/1", tmp_path / "new.csv", "--out", out).status == 0
    answers = pd.read_csv(out)
    np.testing.assert_allclose(answers["risk"][:3], model.predict(new[:1])["risk"].item(), atol=1e-6)
    assert answers["reason"][3:].tolist() == ["marker must be a number or <-1.5"] * 2
    assert model.predict(new[3:])["risk"].isna().all()


@settings(max_examples=5)
@given(cells=st.integers(400, 6000), seed=st.integers(0, 99))
def test_no_value_depends_on_where_blocks_fall(model, tmp_path_factory, cells, seed):
    frame = patients(1500, seed)
    frame["marker"] = np.sort(np.random.default_rng(seed).choice(["1,5", "2,25", "1.234", "3", "", "high"], 1500))
    frame.to_csv(file := tmp_path_factory.mktemp("blocks") / "a.csv", sep=";", index=False)
    cut, whole = (
        pd.concat(block.frame for block in input_blocks(model, Source(file=str(file)), [], size))
        for size in (cells, 10**6)
    )
    pd.testing.assert_frame_equal(cut, whole)
    assert set(cut["marker"].dropna()) == {1.5, 2.25, 1234, 3, np.inf}


def test_a_late_number_with_two_readings_is_asked_about(tmp_path):
    (tmp_path / "a.csv").write_text("id;dose\n" + "a;1\n" * SAMPLE_ROWS + "b;1,234\n")
    with pytest.raises(UnsettledError, match="decimal mark"):
        list(read_blocks(Source(file="a.csv"), tmp_path, {"dose": "number"}, "id", [], 20_000))


def test_a_late_fault_leaves_the_earlier_output(trained, predict, tmp_path):
    (tmp_path / "a.csv").write_text("id,age,marker,ward\n" + "a,70,1,east\n" * 900_000 + "secret,70\n")
    (tmp_path / "risks.csv").write_text("earlier")
    ran, _ = predict(trained, "a.csv")
    assert "line 900,002" in ran.err
    assert "secret" not in ran.err
    assert (tmp_path / "risks.csv").read_text() == "earlier"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.csv", "risks.csv"]


@pytest.mark.parametrize(("out", "said"), [("a.csv", "input file"), ("b.xlsx", ".parquet"), ("no/b.csv", "no folder")])
def test_a_bad_out_is_refused_before_the_model_is_looked_for(predict, tmp_path, out, said):
    (tmp_path / "a.csv").write_text("kept")
    assert said in predict(tmp_path, "a.csv", out)[0].err
    assert (tmp_path / "a.csv").read_text() == "kept"


def lay_study(folder, **keys):
    rows = "a,70,0.5,1.0,YES,2021-01-01\nb,70,0.5,2.0,no,\nc,70,<1,2.0,no,2021-01-01\n"
    (folder / "patients.csv").write_text(f"id,age,marker,stage,smokes,seen\n{rows}")
    (folder / "drugs.csv").write_text("id,day,drug\na,2020-12-01,B02\na,2020-12-02,Z99\na,2021-02-01,A01\n")
    write_yaml(folder / "new.yaml", STUDY | keys)


def test_raw_tables_and_a_flat_file_get_the_risk_of_python(claims, predict, tmp_path):
    lay_study(tmp_path)
    model = prognos.load("ward.death/1", workspace=claims)
    row = {feature.name: int(feature.group.name == "B02") for feature in model.histories.features}
    assert sorted(row.values()) == [0, 0, 1, 1]
    frame = pd.DataFrame([row | {"age": 70, "marker": 0.5, "stage": 1.0, "smokes": "Yes"}])
    frame.to_csv(tmp_path / "flat.csv", index=False)
    raw, flat = predict(claims, "new.yaml")[1], predict(claims, "flat.csv")[1]
    assert raw["risk"][0] == flat["risk"][0] == model.predict(frame)["risk"][0]
    assert raw["warnings"].isna().all()
    assert flat["warnings"].isna().all()
    assert raw["reason"][1:].tolist() == ["no index date", "marker must be a number or <-1.5"]


def test_a_study_that_means_something_else_is_refused(claims, predict, tmp_path):
    lay_study(tmp_path, history=[HISTORY[0] | {"window_days": 30}])
    assert "history entry 1" in predict(claims, "new.yaml")[0].err


def test_no_table_of_a_study_is_written_over(claims, predict, tmp_path):
    lay_study(tmp_path)
    assert "input file" in predict(claims, "new.yaml", "drugs.csv")[0].err


def test_cells_in_a_unit_that_the_model_does_not_take_are_refused(cli, trained, tmp_path):
    (tmp_path / "new.csv").write_text("age,marker,ward\n840 months,1,east\n900 months,2,east\n")
    ran = cli(trained, "predict", "ward.death", tmp_path / "new.csv", "--out", tmp_path / "risks.csv")
    assert ran.status == 2 and "are in months" in ran.err


def test_a_file_is_read_with_the_studys_marks_of_missing(cli, predict, tmp_path):
    frame = patients(600).replace({"ward": {"east": "NA"}})
    table = {"file": "patients.csv", "missing": ["9"], "not_missing": ["NA"]}
    root = lay_workspace(tmp_path / "marked", frame.fillna({"marker": 9}), tables={"patients": table})
    prognos.run("ward", workspace=root, jobs=1, trials=0)
    file = root / "projects/ward/patients.csv"
    expected = prognos.load("ward.death/1", workspace=root).predict(frame)["risk"]
    np.testing.assert_allclose(predict(root, file)[1]["risk"], expected, atol=1e-6)
    assert not cli(root, "monitor", "ward.death/1", file, "--json").json["alarm"]
