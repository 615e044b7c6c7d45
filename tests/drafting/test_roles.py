import numpy as np
import pandas as pd
import pytest

from prognos.drafting.roles import CATEGORY, Role, assign_roles

N = 600
rng = np.random.default_rng(0)


def text(values):
    return pd.Series([str(value) for value in values], dtype="str")


def roles(given=None, **columns):
    return assign_roles(pd.DataFrame(columns), given or {})


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("Last Name", text(rng.choice(["A", "B"], N)), "a name"),
        ("zip_code", rng.integers(10_000, 10_009, N), "contact detail"),
        ("seen", pd.date_range("2020", periods=N), "a date"),
        ("seen", text(["03/04/2020", "05/06/2021"] * (N // 2)), "a date"),
        ("visit_date", rng.integers(43_000, 44_000, N), "a date"),
        ("story", text(["none"] * 400 + [f"felt unwell on day {n}" for n in range(200)]), "free text"),
        ("X", rng.permutation(N), "a row number"),
        ("Unnamed: 3", rng.normal(size=N), "no name"),
        ("country", text(["NL"] * N), "the same"),
        ("spare", np.full(N, np.nan), "empty"),
        ("hospital_id", rng.integers(0, 5, N), "a site"),
    ],
)
def test_what_cannot_predict_is_left_out_with_the_reason(name, values, reason):
    role = roles(**{name: values})[name]
    assert role.part == "excluded"
    assert reason in role.reason


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("uric_acid", rng.integers(100, 900, N)),
        ("PT", rng.integers(9, 60, N)),
        ("platelets", rng.choice(np.arange(150_000, 450_000), N, replace=False)),
        ("has_phone", rng.integers(0, 2, N)),
        ("drug_name", text(rng.choice(["aspirin", "warfarin"], N))),
        ("diag_1", text(["I50"] * 50 + [f"E{n}" for n in rng.integers(0, 300, N - 50)])),
    ],
)
def test_a_measurement_or_code_that_resembles_an_id_is_a_predictor(name, values):
    assert roles(**{name: values})[name] == Role("predictor")


def test_numbers_named_as_codes_are_categories():
    assert roles(admission_type_id=rng.integers(1, 8, N))["admission_type_id"] == CATEGORY


@pytest.mark.parametrize("name", ["patient_nbr", "RANDID", "SubjectID", "MRN", "Patient No."])
def test_the_id_that_repeats_is_preferred_to_the_rows_own(name):
    found = roles(id=np.arange(N), encounter_id=np.arange(N) * 7, **{name: np.arange(N) // 3 * 11})
    assert [role.part for role in found.values()] == ["excluded", "excluded", "id"]


def test_an_id_is_recognised_by_its_values():
    assert roles(who=text(f"H{n // 6:05}" for n in range(N)))["who"].part == "id"


def test_an_excluded_id_still_keeps_its_rows_together():
    assert roles({"patient_id": Role("excluded")}, patient_id=np.arange(N) // 2)["patient_id"].part == "id"


def test_a_repeating_code_is_the_id_only_if_its_rows_agree_as_a_patients_do():
    random = np.random.default_rng(1)
    number = random.integers(0, 2000, 12_000)
    columns = {"code": text(f"K{n:04}" for n in number), "meaning": text(f"disease {n}" for n in number)}
    assert roles(**columns, male=random.integers(0, 2, len(number)))["code"].part != "id"
    assert roles(**columns, male=number % 2)["code"].part == "id"
