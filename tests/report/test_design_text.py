from prognos.config.study import Study
from prognos.report import design_text

CLAIMS = {
    "tables": {"patients": {"file": "members.csv"}, "claims": {"file": "claims.csv", "time": "day", "code": "icd"}},
    "id": "id",
    "index": {"date": "2020-01-01", "look_back_days": 365, "lag_days": 30},
    "enrolment": {"table": "patients", "start": "joined", "end": "left"},
    "extract": {"end": "2022-12-31"},
    "history": [{"table": "claims", "groups": {"diabetes": {"prefixes": ["E10", "E11"]}}, "summaries": "any"}],
    "follow_up": {"horizon": 2, "unit": "years"},
    "outcomes": {"stroke": {"table": "claims", "prefixes": "I63"}},
}


def test_a_claims_design_is_told_with_its_dates_and_codes():
    study = Study.model_validate(CLAIMS)
    assert design_text.dates(study) == "The index date was 2020-01-01. The data ran to 2022-12-31."
    eligibility, histories = design_text.eligibility(study, "stroke", True), design_text.histories(study)
    assert "enrolled at the index, and had been observed for the 365 days" in eligibility
    assert "first line in claims with a code beginning I63 after" in design_text.ascertainment(study, "stroke")
    assert "up to 30 days before the index. From claims, these were taken over the whole history: any." in histories
    assert "The groups were: diabetes with a code beginning E10 or E11." in histories


def test_a_landmark_is_the_index_from_which_look_back_is_counted():
    study = Study.model_validate(CLAIMS | {"index": {"table": "claims", "landmark": 0.25}})
    assert "The index was a landmark 0.25 years after each patient's first line in claims." in design_text.dates(study)
