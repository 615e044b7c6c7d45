import pandas as pd
import pytest

from prognos.cohort.outcomes import recognise_event
from prognos.config.outcome import Outcome
from prognos.errors import InputError, UnsettledError
from prognos.stats.censoring import Status
from tests.cohort.studies import cohort_of, fates, left

FREE, EVENT, COMPETING, CENSORED = Status


def patients(**columns):
    frame = pd.DataFrame(columns)
    return frame.assign(id=list("abcdefgh")[: len(frame)], age=70)


def lines(*rows):
    return pd.DataFrame(rows, columns=["id", "when", "code"]).assign(value=1)


def labelled(folder, values, **outcome):
    outcomes = {"death": {"column": "status", **outcome}}
    return cohort_of(folder, {"patients": patients(status=values)}, predictors="age", outcomes=outcomes)


@pytest.mark.parametrize(
    ("values", "event"),
    [([0.0, 1.0], ("1",)), (["Dead", "ALIVE", None], ("Dead",)), ([1, 2], None), (["Yes", "No", "unknown"], None)],
)
def test_only_plain_labels_are_recognised(values, event):
    assert recognise_event(pd.Series(values)) == event


def test_an_unclear_label_is_never_taken_for_no_event(tmp_path):
    values = ["Yes", "no", "unknown", None, "YES"]
    for key, outcome in ("event", {}), ("no_event", {"event": "yes"}):
        with pytest.raises(UnsettledError, match="unknown") as raised:
            labelled(tmp_path, values, **outcome)
        assert raised.value.key == key
    with pytest.raises(InputError, match="never has the value 'Dead'"):
        labelled(tmp_path, values, event="Dead")
    cohort = labelled(tmp_path, values, event="yes", no_event="No")
    assert fates(cohort, "death") == {"a": (0, EVENT), "b": (0, FREE), "e": (0, EVENT)}


def test_value_labels_say_which_code_is_the_event(tmp_path):
    keys = {"outcomes": {"death": {"column": "status"}}, "columns": {"status": {"values": {0: "Dead", 1: "Alive"}}}}
    cohort = cohort_of(tmp_path, {"patients": patients(status=[0, 1])}, predictors="age", **keys)
    assert fates(cohort, "death") == {"a": (0, EVENT), "b": (0, FREE)}


def test_a_landmark_restarts_the_clock_for_those_still_followed(tmp_path):
    cohort = cohort_of(
        tmp_path,
        {"patients": patients(status=[2, 0, 2, 1, 0, 2], years=[1, 0.5, 2, 2.5, 1.5, 9])},
        predictors="age",
        index={"landmark": 1},
        follow_up={"horizon": 2, "unit": "years"},
        outcomes={"death": {"column": "status", "event": 2, "competing_event": 1, "time": "years"}},
    )
    assert fates(cohort, "death") == {"c": (1, EVENT), "d": (1.5, COMPETING), "e": (0.5, CENSORED), "f": (2, FREE)}
    assert sum(left(cohort.outcomes["death"].flow).values()) == 2


def test_follow_up_may_be_given_as_dates(tmp_path):
    table = patients(
        seen=["2021-03-01", "2021-01-11", "2021-02-01", "2022-01-01", None, "2022-01-01"],
        stroke=["2021-01-21", None, None, None, None, "2020-05-05"],
        died=[None, "2021-01-31", None, None, None, None],
        entered="2021-01-01",
    )
    cohort = cohort_of(
        tmp_path,
        {"patients": table},
        predictors="age",
        index={"column": "entered"},
        follow_up={"horizon": 365, "last_contact": "seen"},
        outcomes={"stroke": {"date": "stroke"}, "death": {"date": "died"}},
    )
    assert fates(cohort, "stroke") == {"a": (20, EVENT), "b": (30, COMPETING), "c": (31, CENSORED), "d": (365, FREE)}
    flow = cohort.outcomes["stroke"].flow
    assert left(flow) == {"outcome dated before the index": 1, "outcome or follow-up missing": 1}


def test_enrolment_gives_the_look_back_and_the_censoring(tmp_path):
    spans = [("a", -400, -101), ("a", -100, 50), ("a", -90, -80), ("a", 60, 900), ("b", -400, -102), ("b", -100, 900)]
    spans += [("c", -400, -1), ("c", 1, 900), ("d", -365, None), ("e", -999, 999), ("f", -999, 999)]
    tables = {
        "patients": patients(sex=[1] * 6),
        "spans": pd.DataFrame(spans, columns=["id", "from", "to"]),
        "lines": lines(("a", 70, "I63.9"), ("e", 30, "i630"), ("f", 0, "I631"), ("d", 9, "I50")),
    }
    cohort = cohort_of(
        tmp_path,
        tables,
        predictors="age",
        index={"look_back_days": 365, "lag_days": 30},
        enrolment={"table": "spans", "start": "from", "end": "to"},
        follow_up={"horizon": 100},
        outcomes={"stroke": {"table": "lines", "prefixes": "I63"}},
    )
    assert left(cohort.flow) == {"not enrolled at the index": 1, "under 365 days of look-back": 1}
    assert fates(cohort, "stroke") == {"a": (50, CENSORED), "d": (100, FREE), "e": (30, EVENT)}


def test_loss_of_contact_needs_a_recent_line_and_enough_silence(tmp_path):
    tables = {
        "patients": patients(entered=[0, 0, 0, 0, 150, 0]),
        "lines": lines(*((who, -5, "x") for who in "abc"), ("d", -60, "x"), ("a", 40, "x"), ("e", 145, "x")),
        "visits": lines(("b", 120, "x"), ("d", 10, "x"), ("e", 240, "x")),
    }
    cohort = cohort_of(
        tmp_path,
        tables,
        {"lines": {"time": "when"}, "visits": {"time": "when"}},
        predictors="age",
        index={"column": "entered"},
        extract={"end": 290},
        follow_up={"horizon": 100},
        outcomes={"lost": {"loss_of_contact": {"tables": ["lines", "visits"], "silent_days": 60}}},
    )
    assert fates(cohort, "lost") == {"a": (40, EVENT), "b": (100, FREE), "c": (0, EVENT), "e": (80, CENSORED)}
    assert left(cohort.outcomes["lost"].flow) == {"no line in the last 60 days": 2}


def test_an_extract_that_stops_early_is_not_everyone_losing_contact(tmp_path):
    ids = [f"p{number}" for number in range(40)]
    tables = {"patients": pd.DataFrame({"id": ids, "age": 70}), "lines": lines(*((who, -1, "x") for who in ids))}
    outcomes = {"lost": {"loss_of_contact": {"tables": "lines", "silent_days": 60}}}
    with pytest.raises(InputError, match="stop 301 days before"):
        cohort_of(tmp_path, tables, predictors="age", extract={"end": 300}, follow_up={"horizon": 9}, outcomes=outcomes)


@pytest.mark.parametrize("key", ["event", "prefixes"])
def test_a_code_that_may_have_lost_its_zeros_is_refused(key):
    with pytest.raises(ValueError, match="put quotes around the code 42"):
        Outcome.model_validate({"table": "lines", key: [42]})


@pytest.mark.parametrize("use", [{"predictors": "b"}, {"predictors": "age", "include": "b > 0"}])
def test_no_input_may_be_derived_from_an_outcome(tmp_path, use):
    keys = {"derive": {"a": "status + age", "b": "log(a)"}, "outcomes": {"death": {"column": "status"}}}
    with pytest.raises(ValueError, match="'b' comes from 'status', which is known only after the index"):
        cohort_of(tmp_path, {"patients": patients(status=[0, 1])}, **keys, **use)


def test_a_bound_is_no_outcome_and_an_initial_names_its_answer(tmp_path):
    assert list(fates(labelled(tmp_path, [0, 1, "<1", 0, 1]), "death").keys() & {"b", "c"}) == ["b"]
    found = fates(labelled(tmp_path, ["Y", "N", "Y", "No"], event="Y"), "death")
    assert [found[each][1] for each in "abcd"] == [EVENT, FREE, EVENT, FREE]


def test_a_death_under_any_name_is_found_by_ending_follow_up(tmp_path):
    def strokes(last_seen, **keys):
        frame = patients(days=last_seen, stroke_day=[None] * 7 + [50], gone=[10, 20, 30, 40, 50, 60, None, None])
        outcomes = {"stroke": {"date": "stroke_day", **keys}, "overleden": {"date": "gone"}}
        follow_up = {"time": "days", "horizon": 100}
        return cohort_of(tmp_path, {"patients": frame}, predictors="age", follow_up=follow_up, outcomes=outcomes)

    until_then = [10, 20, 30, 40, 50, 60, 200, 200]
    with pytest.raises(InputError, match="Add `competing: overleden`"):
        strokes(until_then)
    assert strokes(until_then, competing="overleden").outcomes["stroke"].count(COMPETING) == 6
    assert strokes([200] * 8).outcomes["stroke"].count(COMPETING) == 0
