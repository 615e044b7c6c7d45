import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from prognos.config.expression import parse
from prognos.config.source import Source
from prognos.config.study import ColumnSpec
from prognos.errors import InputError, UnsettledError
from prognos.model.field import Field
from prognos.tables.read import open_relation, read_table, scan_errors
from prognos.tables.scanning import SAMPLE_ROWS

CLEAN = "id,bmi,sex,seen\n007,27.5,Male,2020-04-23\n008,,Female,2020-04-03\n009,31.25,Male,2021-01-05\n"
EXPECTED = pd.DataFrame(
    {
        "id": ["007", "008", "009"],
        "bmi": [27.5, np.nan, 31.25],
        "sex": ["Male", "Female", "Male"],
        "seen": pd.to_datetime(["2020-04-23", "2020-04-03", "2021-01-05"]),
    }
)

LONG_AGO = pd.Timestamp(pd.Timestamp.today().year - 98, 4, 23)


def dated(spelling):
    return EXPECTED.to_csv(index=False, date_format=spelling)


SAVED = {
    "clean": CLEAN,
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs in UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "byte-order mark": "\ufeff" + CLEAN,
    "bare CR": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "title": 'Ward 4\n"Two\nlines"\n\n' + CLEAN,
    "padded title": "Ward 4,,,\nExported,today,,\n,,,\n" + CLEAN,
    "stray spaces": CLEAN.replace(",", " , "),
    "question mark": CLEAN.replace(",,", ",?,"),
    "trailing delimiter": CLEAN.replace("\n", ",\n").replace("seen,", "seen"),
    "R export": EXPECTED.set_axis([1, 2, 3]).to_csv(index_label=False, na_rep="NA"),
    "units": CLEAN.replace("seen\n", "seen\n,kg/m2,,date\n"),
    **{each: dated(each) for each in ("%d/%m/%Y", "%m/%d/%Y %H:%M", "%d.%m.%Y", "%d%b%Y", "%B %d, %Y", "%Y%m%d")},
}


def save(folder, content, **keys):
    (folder / "t[1]'.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return Source(file="t[1]'.csv", **keys)


def read(folder, content, text=(), **keys):
    return read_table(save(folder, content, **keys), folder, text)


def scanned(folder, content, typed=None, **keys):
    with duckdb.connect() as database, scan_errors("t.csv"):
        relation = open_relation(database, save(folder, content, **keys), folder, typed=typed)
        return relation.to_arrow_table().to_pandas()


def column(*cells):
    return "row,x\n" + "".join(f'{row},"{cell}"\n' for row, cell in enumerate(cells))


@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, way):
    table = read(tmp_path, SAVED[way])
    pd.testing.assert_frame_equal(table.frame, EXPECTED)
    pd.testing.assert_frame_equal(read(tmp_path, SAVED[way], **table.decided).frame, EXPECTED)
    pd.testing.assert_frame_equal(scanned(tmp_path, SAVED[way]), EXPECTED)


@pytest.mark.parametrize(
    "foot", ["\n,,,\n  \n", "id,bmi,sex,seen\n", "Total,58.75,,\n", "Taken from the ward book,,,\n"]
)
def test_rows_that_are_no_patient_are_left_out(tmp_path, foot):
    pd.testing.assert_frame_equal(read(tmp_path, CLEAN + foot).frame, EXPECTED)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["None", ">7", "Norm"], ["None", ">7", "Norm"]),
        (["Male", "male ", "Male", "Female"], ["Male", "Male", "Male", "Female"]),
        (["YES", "no"], ["Yes", "No"]),
        (["250.01", "428", "414", "V57"], ["250.01", "428", "414", "V57"]),
        (["0"] * 20 + ["Y"], ["0"] * 20 + ["Y"]),
        (["12345678901234567891", "2"], ["12345678901234567891", "2"]),
        (["1,234.5", "2,000", "(3.5)"], [1234.5, 2000, -3.5]),
        (["1.234,5", "2.000"], [1234.5, 2000]),
        (["70 kg", "81.5 kg"], [70, 81.5]),
        (["70 kg", "180 lb"], ["70 kg", "180 lb"]),
    ],
)
def test_cells_mean_what_was_written(tmp_path, cells, expected):
    assert read(tmp_path, column(*cells)).frame["x"].tolist() == expected


def test_ids_keep_their_case_and_declared_labels_do_not(tmp_path):
    assert read(tmp_path, column("a", "A", "A"), text=["x"]).frame["x"].tolist() == ["a", "A", "A"]
    assert read(tmp_path, column("a", "A", "A"), types={"x": "text", "absent": "date"}).frame["x"].tolist() == ["A"] * 3


def test_a_few_odd_cells_among_numbers_are_counted_and_not_quoted(tmp_path):
    table = read(tmp_path, column(1.5, "<0.5", 2, "pending", "NA", 4, 5, "> 60", "≥7", "<=1"))
    values = table.frame["x"]
    assert values.fillna(-1).tolist() == pytest.approx([1.5, 0.5, 2, -1, -1, 4, 5, 60, 7, 1])
    assert values[1] < 0.5 and values[7] > 60 and values[8:].tolist() == [7, 1]
    assert table.unreadable["x"].tolist() == [1, 3, 7, 8, 9]
    assert "'x' that are not numbers: 1." in table.notes[0]
    assert "'x' that are bounds, with < or >: 4." in table.notes[1]
    assert "pending" not in table.notes[0]


def test_the_study_adds_and_removes_marks_of_missing(tmp_path):
    for frame in (
        read(tmp_path, column(1, "-99.0"), missing=-99).frame,
        scanned(tmp_path, column(1, -99), missing=-99),
    ):
        assert frame["x"].isna().tolist() == [False, True]
    assert read(tmp_path, column("K", "NA"), not_missing="NA").frame["x"].tolist() == ["K", "NA"]


@pytest.mark.parametrize(
    ("content", "key", "value", "first"),
    [
        (column("03/04/2020", "05/06/2020"), "date_format", "%m/%d/%Y", pd.Timestamp("2020-03-04")),
        (column(f"{LONG_AGO:%d/%m/%y}", "05/06/20"), "date_format", "%d/%m/%y", LONG_AGO),
        (column("1,234", "12"), "decimal", ",", 1.234),
        ("row;x\n1;1.234\n2;12\n", "decimal", ",", 1234),
        (column("Zürich", "Bern").encode("cp1252"), "encoding", "cp1252", "Zürich"),
        ("1,50\n2,60\n", "names", ["row", "x"], 50),
        ("x;weight, kg\n1;2,5\n2;3,5\n", "delimiter", ";", 1),
        ("row x\n1 50\n2 60\n", "delimiter", "space", 50),
    ],
)
def test_an_ambiguous_file_names_the_key_that_settles_it(tmp_path, content, key, value, first):
    with pytest.raises(UnsettledError) as raised:
        read(tmp_path, content)
    assert raised.value.key == key
    assert read(tmp_path, content, **{key: value}).frame["x"][0] == first


def test_spreadsheet_day_numbers_are_dates_once_the_study_says_so(tmp_path):
    with pytest.raises(UnsettledError, match="date_format: excel"):
        read(tmp_path, column(43924), types={"x": "date"})
    frame = read(tmp_path, column(43924), types={"x": "date"}, date_format="excel").frame
    assert frame["x"][0] == pd.Timestamp("2020-04-03")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("age,sex,age \n1,M,2\n", "2 columns named 'age'"),
        (CLEAN + "010,Male,2020-01-01\n", "line 5 does not have"),
        (CLEAN + "010,1,2,Male,2020-01-01\n", "line 5 does not have"),
        ("", "is empty"),
        ("a,b\n", "no rows"),
        (",".join(f"x{place}" for place in range(20_001)), "more than 20,000 columns"),
    ],
    ids=range(6),
)
def test_a_broken_file_is_refused_with_its_fault(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


@pytest.mark.parametrize(
    ("line", "message"),
    [("soon,1", "'day' holds dates.*'soon'"), ("2020-01-01,<5", "'dose' holds numbers"), ("1", "line 50,002")],
)
def test_a_late_line_that_does_not_fit_stops_the_scan(tmp_path, line, message):
    with pytest.raises(InputError, match=message):
        scanned(tmp_path, "day,dose\n" + "2020-01-01,1\n" * SAMPLE_ROWS + line + "\n")


def test_a_scan_types_only_the_wanted_columns(tmp_path):
    assert scanned(tmp_path, "a,b\n1,2\n", typed=["b"]).to_dict("list") == {"a": ["1"], "b": [2]}
    with pytest.raises(InputError, match="Did you mean 'bmi'"):
        scanned(tmp_path, CLEAN, typed=["BMI"])


@given(
    numbers=st.lists(st.floats(-1e6, 1e6).map(lambda number: round(number, 2)), min_size=1, max_size=8),
    name=st.text("é\"'[]();*- ab", max_size=8).map(lambda name: " ".join(f"x{name}".split())),
    marks=st.sampled_from([",.", ";,", "\t.", "\t,", "|."]),
)
def test_any_name_and_numbers_come_back_from_any_dialect(tmp_path_factory, numbers, name, marks):
    frame = pd.DataFrame({"a": 0.5, name: numbers, "b": "word"})
    folder, content = tmp_path_factory.mktemp("any"), frame.to_csv(index=False, sep=marks[0], decimal=marks[1])
    pd.testing.assert_frame_equal(read(folder, content).frame, frame)
    pd.testing.assert_frame_equal(scanned(folder, content), frame)


def test_genotypes_that_differ_only_in_case_stay_apart(tmp_path):
    (tmp_path / "a.csv").write_text("gene,sex\n" + "AA,Male\nAa,male\naa,Male\n" * 5 + "none,Male\nNone,Male\n")
    frame = read_table(Source(file="a.csv"), tmp_path).frame
    assert set(frame["sex"]) == {"Male"} and frame["gene"].nunique() == 4
    assert Field.describe(frame["gene"], ColumnSpec()).read(frame["gene"])[0][:3].tolist() == ["AA", "Aa", "aa"]


def test_initials_are_answers_only_beside_both_answers(tmp_path):
    (tmp_path / "a.csv").write_text("mixed,short,node\n" + "Yes,Y,N\nY,N,No\nNo,Y,No\nn,N,M\n" * 5)
    frame = read_table(Source(file="a.csv"), tmp_path).frame
    assert [set(frame[name]) for name in frame] == [{"Yes", "No"}, {"Y", "N"}, {"N", "No", "M"}]
    assert Field.describe(frame["mixed"], ColumnSpec()).read(["y", "N"])[0].tolist() == ["Yes", "No"]
    assert Field.describe(frame["short"], ColumnSpec()).read(["yes", "No"])[0].tolist() == ["Y", "N"]
    assert parse("mixed == 'Y'")({"mixed": frame["mixed"].to_numpy(object)}).sum() == 10
