import pandas as pd

from prognos.model.field import Field


def test_a_date_with_a_time_zone_is_read_alike_from_a_frame_and_from_text():
    field, written = Field(name="seen", kind="date", label="seen"), ["1970-01-11T12:00+01:00"]
    for values in written, pd.Series(pd.to_datetime(written)):
        days, wrong = field.read(values)
        assert (days.tolist(), wrong) == ([10.5], [])
