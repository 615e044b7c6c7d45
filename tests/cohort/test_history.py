from typing import get_args

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prognos.cohort.build import build_cohort, read_patients
from prognos.cohort.predictors import at_index
from prognos.config.history import Summary
from prognos.config.study import Study
from prognos.config.workspace import Project
from prognos.errors import InputError
from tests.cohort.studies import cohort_of, left, project_of

ALL = list(get_args(Summary))
START = pd.Timestamp("2020-01-01")
DEATH = {"outcomes": {"death": {"column": "died"}}}
TWO_CODES = {"lines": {"time": "when", "code": ["code", "other"], "value": "value"}}
INDEXES = {
    "date": {"date": "2020-01-21"},
    "column": {"column": "entered", "lag_days": 2},
    "landmark": {"column": "entered", "landmark": 5, "same_day": False},
    "first line": {"table": "lines", "prefixes": "B"},
    "day numbers": {"landmark": 20},
}
EVERYTHING = {
    "history": [
        {"table": "lines", "summaries": ALL, "per": "table", "window_days": [[3, 15]]},
        {"table": "lines", "summaries": ALL, "prefix_length": 2, "max_codes": 3},
    ],
    "follow_up": {"time": "followed", "horizon": 30},
    **DEATH,
}


def random_tables(seed, kind):
    """The tables, and which lines are later than their patient's index."""
    random = np.random.default_rng(seed)
    ids, codes = [f"p{n}" for n in range(12)], ["A10", "A11", "A2", "B1", "B2", "C3", None]
    entered = pd.Series(random.integers(10, 30, 12), ids)
    lines = pd.DataFrame(
        {
            "id": random.choice(ids, 300),
            "when": random.integers(0, 40, 300),
            "code": random.choice(codes, 300),
            "other": random.choice(codes, 300),
            "value": random.choice([np.nan, *random.normal(size=6) * 10.0 ** random.integers(-3, 9, 6)], 300),
        }
    )
    qualifies = lines["code"].isin(["B1", "B2"]) | lines["other"].isin(["B1", "B2"])
    index = {"column": entered, "landmark": entered + 5, "first line": lines[qualifies].groupby("id")["when"].min()}
    later = lines["when"] > (lines["id"].map(index[kind]) if kind in index else 20)
    if kind != "day numbers":
        lines["when"] = START + pd.to_timedelta(lines["when"], "D")
    dates = START + pd.to_timedelta(entered.to_numpy(), "D")
    return pd.DataFrame({"id": ids, "entered": dates, "died": [0, 1] * 6, "followed": 99}), lines, later


@pytest.mark.parametrize("kind", INDEXES)
@settings(max_examples=2)
@given(seed=st.integers(0, 2**32 - 1))
def test_deleting_later_lines_changes_no_predictor(tmp_path_factory, kind, seed):
    patients, lines, later = random_tables(seed, kind)
    folder, keys = tmp_path_factory.mktemp("later"), {"index": INDEXES[kind], **EVERYTHING}
    whole, cut = (
        cohort_of(folder, {"patients": patients, "lines": each}, TWO_CODES, **keys) for each in (lines, lines[~later])
    )
    assert later.any()
    assert whole.frame[list(whole.predictors)].nunique().gt(1).sum() > len(ALL)
    pd.testing.assert_frame_equal(whole.frame, cut.frame, check_exact=True)


@settings(max_examples=4)
@given(seed=st.integers(0, 2**32 - 1), kind=st.sampled_from(list(INDEXES)))
def test_row_order_changes_nothing(tmp_path_factory, seed, kind):
    patients, lines, _ = random_tables(seed, kind)
    folder, keys = tmp_path_factory.mktemp("order"), {"index": INDEXES[kind], **EVERYTHING}
    tables = {"patients": patients, "lines": lines}
    shuffled = {name: frame.sample(frac=1, random_state=seed) for name, frame in tables.items()}
    first, second = (cohort_of(folder, each, TWO_CODES, **keys) for each in (tables, shuffled))
    assert (first.predictors, first.digest("death")) == (second.predictors, second.digest("death"))


def test_synpuf_summaries_equal_pandas(public_data, tmp_path):
    folder, key, index = public_data / "synpuf", "DESYNPUF_ID", pd.Timestamp("2009-07-01")
    diagnoses, values = [f"ICD9_DGNS_CD_{n}" for n in range(1, 6)], ["TOT_RX_CST_AMT", "DAYS_SUPLY_NUM"]
    drugs = {"time": "SRVC_DT", "code": "PROD_SRVC_ID", "value": values}
    study = {
        "tables": {
            "patients": {"file": "bene.csv"},
            "drugs": {"file": "pde.csv", **drugs},
            "visits": {"file": "carrier.csv", "time": "CLM_FROM_DT", "code": diagnoses},
        },
        "id": key,
        "include": "BENE_YEAR == 2009",
        "index": {"date": "2009-07-01"},
        "extract": {"end": "2010-12-31"},
        "history": [
            {"table": "drugs", "per": "table", "summaries": ALL, "window_days": ["all", [90, 365]]},
            {"table": "visits", "prefixes": ["250", "V"], "summaries": ["count", "any", "distinct"]},
        ],
        "follow_up": {"horizon": 180},
        "outcomes": {"death": {"date": "BENE_DEATH_DT"}},
    }
    project = Project("synpuf", Study.model_validate(study), folder / "study.yaml", tmp_path / "suite.json")
    frame = build_cohort(project, read_patients(project)).frame.set_index(key)

    def slope(lines, value):
        return np.polyfit(-lines["ago"], lines[value], 1)[0] * 365.25 if lines["ago"].nunique() > 1 else np.nan

    zero, missing = {}, {}
    lines = pd.read_csv(folder / "pde.csv", dtype={"PROD_SRVC_ID": str}, parse_dates=["SRVC_DT"])
    lines["ago"] = (index - lines["SRVC_DT"]).dt.days
    for suffix, window in ("", lines.query("ago >= 0")), ("_90_365d", lines.query("90 <= ago < 365")):
        by = window.groupby(key)
        zero[f"drugs_count{suffix}"], zero[f"drugs_any{suffix}"] = by.size(), by.size().clip(upper=1)
        zero[f"drugs_distinct{suffix}"] = by["PROD_SRVC_ID"].nunique()
        missing[f"drugs_days_since_first{suffix}"] = by["ago"].max()
        missing[f"drugs_days_since_last{suffix}"] = by["ago"].min()
        for value in values:
            stem, ordered = f"drugs_{value.lower()}", window.sort_values(["SRVC_DT", value]).groupby(key)[value]
            zero[f"{stem}_sum{suffix}"] = ordered.sum()
            missing |= {f"{stem}_{how}{suffix}": ordered.agg(how) for how in ("first", "last", "mean", "min", "max")}
            missing[f"{stem}_slope{suffix}"] = by.apply(slope, value)
            tally = window.groupby([key, value])["SRVC_DT"].agg(["size", "max"]).reset_index()
            missing[f"{stem}_mode{suffix}"] = tally.sort_values(["size", "max", value]).groupby(key)[value].last()
    visits = pd.read_csv(folder / "carrier.csv", dtype=str).query("CLM_FROM_DT <= '2009-07-01'")
    codes = visits.reset_index().melt(["index", key], diagnoses).dropna()
    for prefix in "250", "V":
        by, stem = codes[codes["value"].str.startswith(prefix)].groupby(key), prefix.lower()
        zero[f"{stem}_count"], zero[f"{stem}_distinct"] = by["index"].nunique(), by["value"].nunique()
        zero[f"{stem}_any"] = by.size().clip(upper=1)

    expected = pd.DataFrame({**zero, **missing}).reindex(frame.index).fillna(dict.fromkeys(zero, 0)).astype(float)
    assert expected.shape == (len(frame), 48)
    assert len(frame) > 450
    pd.testing.assert_frame_equal(frame[expected.columns], expected, rtol=1e-9, atol=1e-8)


@pytest.fixture
def small():
    patients = pd.DataFrame({"id": ["a", "b", "c"], "died": [1, 0, 0], "weight": [80, 60, 70]})
    lines = [("a", -9, "x", 5), ("a", -2, "X", 3), ("a", 0, "y", 1), ("b", -1, "y", 2), ("b", -1, "y", 2)]
    lines += [("b", 4, "z", 9), ("nobody", -1, "x", 1), ("c", None, "x", 1)]
    return {"patients": patients, "lines": pd.DataFrame(lines, columns=["id", "when", "code", "value"])}


def test_faulty_lines_are_counted_and_no_lines_give_zero_or_missing(tmp_path, small):
    cohort = cohort_of(tmp_path, small, history=[{"table": "lines", "summaries": ["count", "mode"]}], **DEATH)
    assert cohort.predictors == ("x_count", "x_mode", "y_count", "y_mode")
    found = cohort.frame.sort_values("id")[list(cohort.predictors)]
    np.testing.assert_array_equal(found, [[2, 3, 1, 1], [0, np.nan, 2, 2], [0, np.nan, 0, np.nan]])
    for fault in "have no patient", "have no time", "repeat another":
        assert f"lines: 1 lines {fault}" in " ".join(cohort.notes)
    assert cohort.columns["y_mode"].label == "Commonest value: y"


@pytest.mark.parametrize(
    ("index", "count"), [({}, 3), ({"same_day": False}, 2), ({"lag_days": 2}, 2), ({"lag_days": 3}, 1)]
)
def test_the_index_day_and_the_lag_decide_which_lines_count(tmp_path, small, index, count):
    history = [{"table": "lines", "per": "table", "summaries": "count"}]
    cohort = cohort_of(tmp_path, small, history=history, index=index, **DEATH)
    assert cohort.frame.set_index("id").loc["a", "lines_count"] == count


def test_a_line_later_on_the_day_than_a_timed_index_is_not_known(tmp_path):
    patients = pd.DataFrame({"id": ["a", "b"], "died": [1, 0], "at": ["2020-01-02 08:00:00", "2020-01-02 20:00:00"]})
    lines = pd.DataFrame({"id": ["a", "b"], "when": "2020-01-02 14:00:00", "code": "x", "value": 1})
    keys = {"history": [{"table": "lines", "summaries": "any"}], "index": {"column": "at"}, **DEATH}
    cohort = cohort_of(tmp_path, {"patients": patients, "lines": lines}, **keys)
    assert cohort.frame.sort_values("id")["x_any"].tolist() == [0, 1]


def test_derived_columns_use_summaries_and_decide_eligibility(tmp_path, small):
    keys = {
        "history": [{"table": "lines", "name": "all", "per": "table", "summaries": "sum"}],
        "derive": {"dose": "all_sum / weight", "band": "'high' if dose > 0.1 else 'low'"},
    }
    cohort = cohort_of(tmp_path, small, include="dose > 0", predictors="band", **keys, **DEATH)
    assert cohort.frame.set_index("id")["band"].to_dict() == {"a": "high", "b": "low"}
    assert left(cohort.flow) == {"outside 'dose > 0'": 1}
    assert cohort.features[0].entry == "all"


def test_new_patients_get_the_training_columns_without_outcomes(tmp_path, small):
    keys = {"history": [{"table": "lines", "summaries": ["any", "last"]}], "derive": {"d": "y_last * weight"}}
    cohort = cohort_of(tmp_path, small, predictors="d", **keys, **DEATH)
    new = {"patients": small["patients"].drop(columns="died")[1:], "lines": small["lines"].query("id == 'b'")}
    project = project_of(tmp_path, new, predictors="d", **keys, **DEATH)
    frame, names = at_index(project, read_patients(project), cohort.features)[0], list(cohort.predictors)
    np.testing.assert_array_equal(frame[names], cohort.frame.sort_values("id")[names][1:])


def test_a_patient_without_lines_can_be_scored(tmp_path, small):
    keys = {"history": [{"table": "lines", "summaries": ["count", "mean"]}], **DEATH}
    features = cohort_of(tmp_path, small, **keys).features
    project = project_of(tmp_path, {"patients": small["patients"][2:], "lines": small["lines"][:0]}, **keys)
    frame = at_index(project, read_patients(project), features)[0]
    np.testing.assert_array_equal(frame[["x_count", "x_mean"]], [[0, np.nan]])


def test_a_misspelt_code_is_refused(tmp_path, small):
    with pytest.raises(InputError, match="has the code 'xx'"):
        cohort_of(tmp_path, small, history=[{"table": "lines", "codes": "xx", "summaries": "any"}], **DEATH)


def test_tables_without_time_are_joined_on_the_id(tmp_path, small):
    def joined(**columns):
        tables = {"patients": small["patients"], "labs": pd.DataFrame(columns)}
        return cohort_of(tmp_path, tables, predictors="hb", **DEATH)

    cohort = joined(id=["c", "z", "a"], hb=[11, 12, 13])
    np.testing.assert_array_equal(cohort.frame.sort_values("id")["hb"], [13, np.nan, 11])
    assert "labs: 1 rows have no patient and are left out." in cohort.notes
    with pytest.raises(InputError, match="repeat an earlier 'id'"):
        joined(id=["a", "a"], hb=[1, 2])
    with pytest.raises(InputError, match="both have the column 'weight'"):
        joined(id=["a"], hb=[1], weight=[2])


def test_a_column_of_lines_that_the_study_does_not_use_need_not_be_readable(tmp_path, small):
    keys = {"history": [{"table": "lines", "summaries": ["count", "mean"]}], **DEATH}
    billed = small | {"lines": small["lines"].assign(billed="03/04/2020", cost="1,234")}
    pd.testing.assert_frame_equal(cohort_of(tmp_path, billed, **keys).frame, cohort_of(tmp_path, small, **keys).frame)
