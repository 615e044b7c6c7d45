import gzip
import hashlib
import zipfile

import duckdb
import numpy as np
import pandas as pd
import pyreadstat
import pytest

from prognos.config.source import Source
from prognos.errors import InputError, UnsettledError
from prognos.tables import locate
from prognos.tables.read import open_relation, read_table
from tests.processes import files_served

FRAME = pd.DataFrame(
    {
        "id": [12.0, 13.0],
        "bmi": [27.5, np.nan],
        "smoker": ["YES", "no"],
        "seen": pd.to_datetime(["2020-04-03", "2021-01-05"]),
    }
)
EXPECTED = FRAME.assign(id=["12", "13"], smoker=["Yes", "No"])
WRITERS = {
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "sav": pyreadstat.write_sav,
    "dta": pyreadstat.write_dta,
    "xpt": pyreadstat.write_xport,
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format_gives_the_same_table(tmp_path, suffix):
    source = Source(file=f"t.{suffix}")
    WRITERS[suffix](FRAME, tmp_path / source.file)
    pd.testing.assert_frame_equal(read_table(source, tmp_path, ["id"]).frame, EXPECTED)
    with duckdb.connect() as database:
        relation = open_relation(database, source, tmp_path, ["id"], ["id", "bmi", "seen"])
        pd.testing.assert_frame_equal(relation.to_arrow_table().to_pandas(), EXPECTED.assign(smoker=FRAME["smoker"]))


@pytest.mark.parametrize("suffix", [*WRITERS, "zip", "gz", "sas7bdat"])
def test_a_damaged_file_is_refused_by_name(tmp_path, suffix):
    (tmp_path / f"t.{suffix}").write_bytes(b"not a table" * 100)
    with pytest.raises(InputError, match=f"t.{suffix}"):
        read_table(Source(file=f"t.{suffix}"), tmp_path)


def test_stored_booleans_and_long_ids_read_as_in_text(tmp_path):
    frame = pd.DataFrame({"id": [2**60 + 1, 2**60 + 2], "dead": [True, False]})
    frame.to_parquet(tmp_path / "t.parquet")
    frame.to_csv(tmp_path / "t.csv", index=False)
    for file in ("t.parquet", "t.csv"):
        pd.testing.assert_frame_equal(read_table(Source(file=file), tmp_path).frame, frame.astype("str"))


def test_labels_are_kept(tmp_path):
    labels = {"column_labels": ["Sex at birth"], "variable_value_labels": {"sex": {1.0: "Male", 2.0: "Female"}}}
    pyreadstat.write_sav(pd.DataFrame({"sex": [1.0, 2.0]}), tmp_path / "t.sav", **labels)
    spec = read_table(Source(file="t.sav"), tmp_path).columns["sex"]
    assert (spec.label, spec.values) == ("Sex at birth", {"1": "Male", "2": "Female"})


def test_several_tables_are_listed_until_one_is_named(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book, zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        for name, rows in (("one", 1), ("two", 2)):
            FRAME[:rows].to_excel(book, sheet_name=name, index=False, startrow=2, startcol=1)
            archive.writestr(name, FRAME[:rows].to_csv(index=False))
    for file, key in (("t.xlsx", "sheet"), ("t.zip", "member")):
        with pytest.raises(UnsettledError, match=f"'two', 'one'.*`{key}: two`"):
            read_table(Source(file=file), tmp_path)
        assert read_table(Source(file=file, **{key: "one"}), tmp_path).frame.shape == (1, 4)


def test_an_archive_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(b"a,b\n" + b"1,2\n" * 1000))
    assert len(read_table(Source(file="t.csv.gz"), tmp_path).frame) == 1000
    monkeypatch.setattr(locate, "MAX_LOADED_BYTES", 1000)
    with pytest.raises(InputError, match="more than 1,000 bytes unpacked"):
        read_table(Source(file="t.csv.gz"), tmp_path)


def test_a_url_is_checked_cached_and_found_offline(tmp_path, monkeypatch):
    (tmp_path / "t.csv").write_bytes(content := b"a,b\n1,2\n")
    monkeypatch.delenv("PROGNOS_DATA", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with files_served(tmp_path) as address:
        source = Source(url=f"{address}/t.csv", sha256=hashlib.sha256(content).hexdigest())
        assert read_table(source, tmp_path).frame["b"][0] == 2
        with pytest.raises(InputError, match="does not have the study's sha256"):
            read_table(Source(url=source.url, sha256="0" * 64), tmp_path)
        (tmp_path / "offline").mkdir()
        (tmp_path / "t.csv").rename(tmp_path / "offline" / "t.csv")
        assert read_table(source, tmp_path).frame["b"][0] == 2
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "empty"))
        with pytest.raises(InputError, match=r"Put the file t\.csv .* PROGNOS_DATA"):
            read_table(source, tmp_path)
        monkeypatch.setenv("PROGNOS_DATA", str(tmp_path / "offline"))
        assert read_table(source, tmp_path).frame["b"][0] == 2


@pytest.mark.parametrize(
    ("file", "keys", "options"),
    [
        ("framingham.csv", {}, {}),
        ("support2.csv", {}, {"skipinitialspace": True}),
        ("cardio_train.csv", {}, {"sep": ";"}),
        ("MI.data", {"names": "MI.columns.txt"}, {"header": None, "na_values": "?"}),
    ],
)
def test_public_files_read_as_pandas_reads_them_when_told_how(public_data, file, keys, options):
    ours = read_table(Source(file=file, **keys), public_data).frame
    theirs = pd.read_csv(public_data / file, **options).reset_index(drop=True)
    pd.testing.assert_frame_equal(ours, theirs.set_axis(ours.columns, axis=1) if keys else theirs, check_dtype=False)


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_date_that_stands_for_missing_is_missing_in_every_format(tmp_path, suffix):
    source = Source(file=f"t.{suffix}", missing="2021-01-05")
    WRITERS[suffix](FRAME, tmp_path / source.file)
    assert read_table(source, tmp_path).frame["seen"].tolist() == [pd.Timestamp("2020-04-03"), pd.NaT]
