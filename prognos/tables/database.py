"""DuckDB, kept off the network and out of the user's folders."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb


@contextmanager
def private_database(**settings: str) -> Iterator[tuple[duckdb.DuckDBPyConnection, Path]]:
    """A connection, and a folder that is the user's alone and goes when the work is done."""
    with TemporaryDirectory(prefix="prognos-") as folder:
        # By default DuckDB downloads extensions unasked, and spills rows to `.tmp` in the current folder.
        private = {"autoinstall_known_extensions": "false", "temp_directory": folder}
        with duckdb.connect(config={**private, **settings}) as database:
            database.execute("SET enable_progress_bar = false")
            yield database, Path(folder)
