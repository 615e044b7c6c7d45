import json

import great_expectations as gx
import numpy as np
import pandas as pd
import pytest

from prognos.checks.drafting import draft_suite, write_suite
from prognos.checks.gate import validate
from prognos.checks.measurements import recognise
from prognos.checks.suite import Suite, load_suite
from prognos.config.study import ColumnSpec, Study
from prognos.tables.arrays import to_arrays
from tests.synthetic import patients


def draft(frame, **keys):
    predictors = [name for name in frame if name not in ("id", "died")]
    study = {"tables": {"patients": {"file": "a.csv"}}, "predictors": predictors, "outcomes": {"y": {"column": "died"}}}
    return draft_suite("ward", frame, Study.model_validate(study | keys))


def refused(document, frame):
    rules = [rule for each in Suite(**document).expectations if each.critical and (rule := each.rule())]
    return np.logical_or.reduce([rule.broken(to_arrays(frame, rule.columns)) for rule in rules if rule.suits(frame)])


def normal(mean, spread):
    return np.random.default_rng(0).normal(mean, spread, 2000)


def uniform(low, high):
    return np.random.default_rng(0).integers(low, high + 1, 2000).astype(float)


def test_great_expectations_loads_the_file_and_passes_its_table(tmp_path):
    frame = patients().astype({"died": float}).assign(seen=pd.Timestamp("2020-01-01"))
    document = draft(frame, id="id")
    write_suite(document, tmp_path / "ward.json")
    text = (tmp_path / "ward.json").read_text()
    assert sum('"type"' in line for line in text.splitlines()) == len(document["expectations"])
    asset = gx.get_context(mode="ephemeral").data_sources.add_pandas("a").add_dataframe_asset("a")
    batch = asset.add_batch_definition_whole_dataframe("a").get_batch({"dataframe": frame})
    result = batch.validate(gx.ExpectationSuite(**json.loads(text)))
    assert result.success
    assert len(result.results) == len(document["expectations"])


def test_the_next_extract_passes_and_a_column_gone_missing_does_not(tmp_path):
    write_suite(draft(patients().astype({"died": float}), id="id"), path := tmp_path / "ward.json")
    rules, later = load_suite(path).expectations, patients(seed=1).astype({"died": float})
    assert all(check.passed for check in validate(later, rules, path).checks)
    later.loc[:600, "marker"] = np.nan
    assert [check.rule for check in validate(later, rules, path).failures] == [
        "marker must have a value in at least 70% of rows"
    ]


@pytest.mark.parametrize(
    ("name", "values", "impossible"),
    [
        ("age", uniform(20, 90), -3),
        ("Age (years)", uniform(20, 90), 999),
        ("age", uniform(10000, 24000), -99),
        ("Systolic BP (mmHg)", normal(130, 15), 16020),
        ("sysBP", normal(130, 15), 999),
        ("Body mass index", normal(27, 4), 999),
        ("fasting_glucose", normal(100, 15), 999),
        ("Cholesterol", normal(220, 30), 0),
        ("height", normal(1.7, 0.1), 170),
        ("smoker", uniform(0, 1), 7),
        ("anything", normal(0, 1), np.inf),
    ],
)
def test_the_impossible_is_refused_even_when_the_table_holds_it(name, values, impossible):
    frame = pd.DataFrame({name: np.r_[[impossible] * 5, values]})
    assert np.flatnonzero(refused(draft(frame), frame)).tolist() == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("age", normal(0, 1)),
        ("age", normal(2, 10)),
        ("age", uniform(0, 135)),
        ("age", uniform(200, 1100)),
        ("age", uniform(1, 13)),
        ("sbp", uniform(1, 4)),
        ("sbp", np.r_[0, 0, normal(110, 15)]),
        ("sbp_change", normal(60, 60)),
        ("log_creatinine", normal(0.5, 0.3)),
        ("height", uniform(1, 3)),
        ("temp", normal(98.6, 1)),
        ("bmi_pct", uniform(0, 100)),
        ("glucose", np.r_[18, normal(110, 15)]),
        ("creatinine", np.r_[np.zeros(40), normal(90, 15)]),
        ("weight", normal(3300, 500)),
        ("dosage", normal(60, 10) * np.r_[100, np.ones(1999)]),
        ("admissions", np.r_[2, 3, 9, uniform(0, 1)]),
    ],
)
def test_other_units_codes_and_lookalikes_pass(name, values):
    frame = pd.DataFrame({name: values})
    assert not refused(draft(frame), frame).any()


@pytest.mark.parametrize(
    ("name", "values", "slips", "extremes"),
    [
        ("creatinine", normal(90, 15), [0.6, 1.1, 8], [15, 2500]),
        ("creatinine", normal(1, 0.15), [45, 70, 400], [0.1, 28]),
        ("glucose", normal(100, 15), [4, 18], [25, 1500]),
        ("glucose", normal(6, 1), [70, 150], [0.8, 55]),
        ("cholesterol", normal(220, 30), [4, 9], [40, 1200]),
        ("hdl", normal(1.4, 0.2), [30, 90], [0.1, 5]),
        ("hba1c", normal(48, 6), [5.5, 13], [20, 190]),
        ("haemoglobin", normal(135, 12), [8, 17], [25, 240]),
        ("spo2_pct", uniform(85, 100), [0.95, 1], [40]),
        ("height", normal(170, 9), [1.7], [60, 250]),
    ],
)
def test_a_value_in_the_other_unit_is_refused_and_a_real_extreme_is_not(name, values, slips, extremes):
    found = refused(draft(pd.DataFrame({name: values})), pd.DataFrame({name: slips + extremes}, dtype=float))
    assert found.tolist() == [True] * len(slips) + [False] * len(extremes)


def test_a_table_that_comes_near_the_other_unit_keeps_the_widest_limits():
    document = draft(pd.DataFrame({"glucose": np.r_[55, normal(9, 2)]}))
    assert not refused(document, pd.DataFrame({"glucose": [75.0]})).any()


@pytest.mark.parametrize(("name", "stray"), [("creatinine", 1.1), ("creatinine", 0), ("glucose", 12)])
def test_a_stray_value_in_the_other_unit_is_found_and_does_not_widen_the_limits(name, stray):
    frame = pd.DataFrame({name: np.r_[stray, normal(100, 15)]})
    assert np.flatnonzero(refused(draft(frame), frame)).tolist() == [0]


def test_swapped_pressures_are_refused_within_one_reading_only():
    frame = pd.DataFrame({"sbp1": normal(130, 15), "dbp1": normal(80, 9), "dbp2": normal(80, 9)})
    frame.loc[0, "dbp1"] = frame.loc[1, "dbp2"] = 190
    assert np.flatnonzero(refused(draft(frame), frame)).tolist() == [0]


def test_a_label_names_the_measurement():
    frame = pd.DataFrame({"v17": np.r_[16020, normal(130, 15)]})
    assert refused(draft(frame, columns={"v17": {"label": "Systolic blood pressure, seated"}}), frame).sum() == 1
    assert not refused(draft(frame), frame).any()


def test_an_unusual_patient_breaks_no_rule_that_travels():
    rules = [rule for each in Suite(**draft(patients(), id="id")).expectations if (rule := each.rule())]
    new = pd.DataFrame({"age": [110.0], "marker": [40.0], "ward": ["west"], "died": [0.0]})
    assert rules
    assert not any(rule.broken(to_arrays(new, rule.columns)).any() for rule in rules)


def test_the_suite_holds_no_id_free_text_rare_level_or_extreme():
    frame = patients().assign(note=lambda f: "seen by " + f["id"])
    frame.loc[:2, "ward"], frame.loc[0, "marker"] = "isolation", 71.234
    frame.loc[10:40, ["id", "ward"]] = "P0-000010", "private"
    text = json.dumps(draft(frame, id="id"))
    assert "north" in text
    assert not [word for word in ("P0-", "seen by", "isolation", "private", "71.2") if word in text]


@pytest.mark.parametrize("file", ["framingham.csv", "frmgham2.csv", "support2.csv"])
def test_honest_public_tables_pass(public_data, file):
    frame = pd.read_csv(public_data / file)
    assert not refused(draft(frame), frame).any()


def test_only_the_pressures_of_the_cardiovascular_table_are_refused(public_data):
    frame = pd.read_csv(public_data / "cardio_train.csv", sep=";")
    found = refused(document := draft(frame), frame)
    assert found[(frame["ap_hi"] > 400) | (frame["ap_lo"] >= 1000) | (frame["ap_hi"] < 0)].all()
    assert not refused(document, frame.drop(columns=["ap_hi", "ap_lo"])).any()


@pytest.mark.parametrize(
    "name", ["Creatinine (\u00b5mol/L)", "Creatinine (\u03bcmol/L)", "BMI (kg/m\u00b2)", "Temp (\u00b0C)"]
)
def test_a_unit_in_its_proper_signs_does_not_hide_a_measurement(name):
    assert recognise(name, ColumnSpec()) is not None
