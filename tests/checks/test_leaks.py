import numpy as np
import pytest

from prognos.checks.leak_names import later_meaning
from prognos.checks.leaks import find_leaks
from tests.synthetic import PREDICTORS, lay_workspace, patients, sample_of

FRAME = patients(2000)
NOISE, EVEN = np.random.default_rng(1).normal(size=2000), np.random.default_rng(2).random((2, 2000))


def leaks(frame):
    found = find_leaks(sample_of(frame, [name for name in frame if name not in ("id", "died")]))
    return [(leak.columns, leak.rule) for leak in found]


def test_honest_columns_raise_no_alarm():
    assert leaks(FRAME.assign(code=(EVEN[0] * 700).astype(int).astype(str))) == []


@pytest.mark.parametrize(
    ("rule", "values"),
    [
        ("strength", NOISE - 3 * FRAME["died"]),
        ("missingness", np.where(FRAME["died"] == 1, np.where(NOISE > 0, "a", "b"), None)),
        ("pure_bin", FRAME["died"] * (EVEN[0] < 0.15)),
        ("pure_bin", np.where(FRAME["died"] == 1, EVEN[0] > 0.005, EVEN[0] > 0.6).astype(float)),
    ],
)
def test_a_column_that_gives_the_outcome_away_is_found(rule, values):
    assert leaks(FRAME.assign(x=values)) == [(("x",), rule)]


def test_columns_that_leak_only_together_are_found():
    span, silence = 15 * EVEN[0], 0.5 * EVEN[1] + 0.6 * FRAME["died"]
    frame = FRAME.assign(first=FRAME["age"] - span - silence, span=span)
    assert leaks(frame) == [(("age", "first", "span"), "together")]


def test_names_of_follow_up_are_suspect_and_names_of_history_are_not():
    assert all(map(later_meaning, ["time", "TIMEDTH", "DeathCause", "icu_los", "Total cost (EUR)", "fu_days"]))
    assert not any(map(later_meaning, ["age", "weight_loss", "prothrombin_time", "family history of death", "survey"]))


def test_a_word_of_order_does_not_excuse_a_death_or_the_time_since_baseline():
    later = ["died_before_discharge", "survival_since_diagnosis", "time_since_baseline", "days_from_baseline_to_death"]
    assert all(map(later_meaning, [*later, "survival_times", "mort_30d"]))
    assert not any(map(later_meaning, ["time_since_diagnosis", "cost_before", "times_pregnant", "timed_up_and_go"]))


@pytest.mark.parametrize(
    ("name", "values", "suspect"),
    [
        ("onset_time_band", (EVEN[0] * 6).round(), False),
        ("skipped_pills_cost", (EVEN[0] < 0.2) * 1.0, False),
        ("onset_time_band", (NOISE - 0.6 * FRAME["died"]).round().clip(-1, 1), True),
        ("ward_cost", EVEN[0] * 900, True),
        ("time", (EVEN[0] * 6).round(), True),
        ("time_years", (EVEN[0] * 6).round(), True),
        ("readmitted", (EVEN[0] < 0.2) * 1.0, True),
    ],
)
def test_a_passing_word_of_time_or_cost_is_no_alarm_in_a_weak_code(name, values, suspect):
    assert leaks(FRAME.assign(**{name: values})) == [((name,), "name")] * suspect


def test_a_leak_stops_the_gate_until_the_study_accepts_it(cli, tmp_path):
    frame, predictors = FRAME.assign(troponin=NOISE + 3 * FRAME["died"]), [*PREDICTORS, "troponin"]
    ran = cli(lay_workspace(tmp_path, frame, predictors=predictors), "check", "ward")
    assert ran.status == 3 and 'accept_leaks: {"troponin": YOUR REASON}' in ran.err
    lay_workspace(tmp_path, frame, predictors=predictors, accept_leaks={"troponin": "drawn on arrival"})
    ran = cli(tmp_path, "check", "ward")
    assert ran.status == 0 and "drawn on arrival" in ran.out
