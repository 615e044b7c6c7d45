import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from prognos.config.bounds import bound_text
from prognos.model.encoder import Encoder
from prognos.model.field import Field


def test_a_date_with_a_time_zone_is_read_alike_from_a_frame_and_from_text():
    field, written = Field(name="seen", kind="date", label="seen"), ["1970-01-11T12:00+01:00"]
    for values in written, pd.Series(pd.to_datetime(written)):
        days, wrong = field.read(values)
        assert (days.tolist(), wrong) == ([10.5], [])


@pytest.mark.parametrize(
    ("levels", "sent", "read"),
    [
        (("No", "Yes"), [True, 1, 0.0, "FALSE", "2"], ["Yes", "Yes", "No", "No", "2"]),
        (("No", "Yes", "Unsure"), ["true"], ["Yes"]),
        (("True", "False"), ["y", 0], ["True", "False"]),
        (("F", "m"), ["Male", "FEMALE"], ["m", "F"]),
        (("Female", "Male"), ["m", "F"], ["Male", "Female"]),
        (("0", "1", "2"), ["yes"], ["yes"]),
        (("M", "F", "S"), ["Male"], ["Male"]),
    ],
)
def test_another_word_for_an_answer_is_that_answer(levels, sent, read):
    assert Field(name="a", kind="text", label="a", levels=levels).read(sent)[0].tolist() == read


def test_an_unseen_level_is_unknown_and_not_the_commonest():
    encoder = Encoder.fit({"diabetes": np.array(["No"] * 9 + ["Yes"] * 5, dtype=object)})
    found = encoder.transform({"diabetes": np.array(["No", "Yes", "Type 2"], dtype=object)})
    np.testing.assert_array_equal(found[:, 0], [0, 1, np.nan])


@given(limit=st.floats(-1e12, 1e12))
def test_a_strict_bound_lies_beyond_its_limit(limit):
    texts = [bound_text(sign, limit) for sign in ("<", "≤", ">")]
    (below, at, above), wrong = Field(name="a", kind="number", label="a", bounds=texts).read(texts)
    assert below < at == limit < above and not wrong
