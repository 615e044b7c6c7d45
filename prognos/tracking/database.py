"""The embedded SQLite store's file: made whole or not at all, and mended after its folder has moved.

MLflow records absolute paths, and has no call that changes them.
"""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlparse
from urllib.request import url2pathname

SQLITE = "sqlite:///"

# A tag of MLflow's Default experiment.
_HOME = "prognos.home"
_PLACES = {
    "experiments": ["artifact_location"],
    "runs": ["artifact_uri"],
    "logged_models": ["artifact_location"],
    "model_versions": ["source", "storage_location"],
}


def create(database: Path, scratch: Path) -> None:
    """A process that is killed while MLflow makes its tables would leave them unusable."""
    from mlflow import MlflowClient

    with TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as folder:
        draft, whole = Path(folder) / "draft.db", Path(folder) / "whole.db"
        MlflowClient(f"{SQLITE}{draft}").search_experiments(max_results=1)
        # A copy, since MLflow keeps the draft open.
        shutil.copyfile(draft, whole)
        with closing(sqlite3.connect(whole)) as connection, connection:
            connection.execute("UPDATE experiments SET artifact_location = ?", [str(database.parent / "mlruns" / "0")])
        whole.replace(database)


def follow_move(database: Path, *, adopt: bool) -> None:
    """Points the store at the files that came with it. Without `adopt`, a store that is not ours is left alone."""
    home = str(database.parent)
    with closing(sqlite3.connect(database, timeout=20)) as connection, connection:
        if (old := _recorded_home(connection)) == home or not (old or adopt):
            return
        connection.execute("BEGIN IMMEDIATE")
        if (old := _recorded_home(connection)) and old != home:
            _rewrite(connection, old, home)
        connection.execute("REPLACE INTO experiment_tags (experiment_id, key, value) VALUES (0, ?, ?)", [_HOME, home])


def _recorded_home(connection: sqlite3.Connection) -> str | None:
    return next(
        (row[0] for row in connection.execute("SELECT value FROM experiment_tags WHERE key = ?", [_HOME])), None
    )


def _rewrite(connection: sqlite3.Connection, old: str, home: str) -> None:
    for table, columns in _PLACES.items():
        for column in columns:
            places = connection.execute(f"SELECT rowid, {column} FROM {table}").fetchall()
            moved = [(new, row) for row, place in places if place and (new := _moved(place, old, home))]
            connection.executemany(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", moved)


def _moved(place: str, old: str, home: str) -> str | None:
    """What lay within the database's folder came with it, as did anything else that is at the same relative path."""
    if (path := local_path(place)) is None or path.drive != Path(old).drive:
        return None
    new = Path(os.path.normpath(Path(home) / os.path.relpath(path, old)))
    return str(new) if path.is_relative_to(old) or new.exists() else None


def local_path(place: str) -> Path | None:
    path = Path(url2pathname(urlparse(place).path) if place.startswith("file:") else place)
    return path if path.is_absolute() else None
