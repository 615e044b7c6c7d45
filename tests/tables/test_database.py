from prognos.tables.database import private_database


def test_duckdb_downloads_nothing_and_spills_only_to_a_folder_that_is_removed():
    with private_database() as (database, folder):
        query = "SELECT current_setting('autoinstall_known_extensions'), current_setting('temp_directory')"
        assert database.sql(query).fetchall() == [(False, str(folder))]
        (folder / "rows").touch()
    assert not folder.exists()
