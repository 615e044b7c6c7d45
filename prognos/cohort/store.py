"""A study's tables of lines, each read once into a compact file that DuckDB queries."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

from prognos.config.history import Codes, fold
from prognos.config.workspace import Project
from prognos.errors import InputError, suggest
from prognos.tables.database import private_database
from prognos.tables.read import open_relation, origin_of, quote, scan_errors

MEMORY_LIMIT = "2GB"

_KINDS = {"DOUBLE": "number", "VARCHAR": "text", "TIMESTAMP": "date"}


@dataclass(frozen=True)
class Stored:
    """A view of (line, patient, c0, c1, ...). Times are in days. No name or code of the user's enters a query."""

    database: duckdb.DuckDBPyConnection
    view: str
    alias: dict[str, str]
    kind: dict[str, str]
    time: str
    code_columns: tuple[str, ...]

    @cached_property
    def spellings(self) -> dict[str, list[str]]:
        """For each code in lower case, the ways in which it is written."""
        found: dict[str, list[str]] = {}
        query = " UNION ".join(f"SELECT DISTINCT {column} FROM {self.view}" for column in self.code_columns)
        for code in sorted(code for (code,) in self.database.sql(query).fetchall() if code):
            found.setdefault(fold(code), []).append(code)
        return found

    def filled(self, column: str) -> bool:
        """An empty column has no type to go by."""
        return bool(
            self.database.sql(f"SELECT 1 FROM {self.view} WHERE {self.alias[column]} NOTNULL LIMIT 1").fetchall()
        )

    def matching(self, choice: Codes) -> list[str]:
        keys = set(map(fold, choice.codes)) & self.spellings.keys()
        if prefixes := tuple(map(fold, choice.prefixes)):
            keys.update(key for key in self.spellings if key.startswith(prefixes))
        return [code for key in keys for code in self.spellings[key]]


class Store:
    def __init__(self, project: Project, ids: pd.Series, database: duckdb.DuckDBPyConnection, folder: Path) -> None:
        self.study, self.database = project.study, database
        self.notes: list[str] = []
        self._project, self._folder, self._ids = project, folder, ids
        self._stored: dict[tuple[str, ...], Stored] = {}

    @cached_property
    def _numbered(self) -> tuple[np.ndarray, pd.Index]:
        return pd.factorize(self._ids)

    @property
    def patient(self) -> pd.Series:
        """The number that stands for each row's id in queries."""
        return pd.Series(self._numbered[0].astype(np.int32), self._ids.index)

    def put(self, name: str, **columns: object) -> None:
        self.database.register("incoming", pd.DataFrame(columns))
        self.database.execute(f"CREATE OR REPLACE TABLE {name} AS FROM incoming")
        self.database.unregister("incoming")

    def lines(self, table: str) -> Stored:
        spec = self.study.tables[table]
        summarised = [column for entry in self.study.history if entry.table == table for column in entry.of]
        return self.load(table, [str(spec.time)], [*spec.code, *spec.value, *summarised])

    def load(self, table: str, times: Sequence[str], others: Sequence[str] = ()) -> Stored:
        if not self._stored:
            ids = self._numbered[1]
            self.put("everyone", id=ids, patient=np.arange(len(ids), dtype=np.int32))
        if (table, *times) not in self._stored:
            self._stored[table, *times] = stored = self._read(table, times, others)
            self._count_faults(table, stored)
        return self._stored[table, *times]

    def with_codes(self, table: str, choice: Codes) -> str:
        """A condition for the next query: the line has one of the codes, if any are chosen."""
        stored = self.lines(table)
        if not choice.chooses:
            return "true"
        self.put("chosen", code=pd.array(stored.matching(choice), "str"))
        return "(" + " OR ".join(f"{c} IN (SELECT code::VARCHAR FROM chosen)" for c in stored.code_columns) + ")"

    def require(self, table: str, choice: Codes) -> None:
        """Refuses a choice that matches no line. A published list may well hold some codes that never occur."""
        if not choice.chooses:
            return
        stored = self.lines(table)
        absent = [code for code in choice.codes if not stored.matching(Codes(codes=(code,)))]
        absent += [prefix for prefix in choice.prefixes if not stored.matching(Codes(prefixes=(prefix,)))]
        if len(absent) == len(choice.codes) + len(choice.prefixes):
            written = [spellings[0] for spellings in stored.spellings.values()]
            what = "the code" if choice.codes else "a code that begins with"
            raise InputError(f"No line of the table '{table}' has {what} '{absent[0]}'. {suggest(absent[0], written)}")
        if absent:
            self.notes.append(f"{table}: no line matches {', '.join(absent)}. Check the spelling.")

    def _read(self, table: str, times: Sequence[str], others: Sequence[str]) -> Stored:
        spec, key = self.study.tables[table], str(self.study.id)
        alias = {column: f"c{number}" for number, column in enumerate(dict.fromkeys([*times, *others]))}
        # The other columns only tell duplicates apart, so they are left as written.
        relation = open_relation(self.database, spec, self._project.folder, text=[key, *spec.code], typed=[key, *alias])
        kind = {column: _KINDS[str(type_)] for column, type_ in zip(relation.columns, relation.types, strict=True)}

        def cell(column: str) -> str:
            name = quote(column)
            if kind[column] == "date":
                return f"epoch({name}) / 86400"
            scale = self.study.unit_days if column in times else 1
            return name if kind[column] == "text" else f"CASE WHEN isfinite({name}) THEN {name} * {scale} END"

        cells = ", ".join(f"{cell(column)} AS {name}" for column, name in alias.items())
        whole = ", ".join(map(quote, relation.columns))
        view = f"lines{len(self._stored)}"
        file = str(self._folder / f"{view}.parquet")
        lines = relation.project(f"{quote(key)} AS id, hash({whole}) AS content, {cells}")
        numbered = lines.join(self.database.table("everyone"), "id", how="left")
        with scan_errors(origin_of(spec)):
            numbered.project(", ".join(["patient", "content", *alias.values()])).write_parquet(file)
        written = self.database.read_parquet(file, file_row_number=True)
        written.project("* RENAME (file_row_number AS line)").create_view(view)
        return Stored(self.database, view, alias, kind, alias[times[0]], tuple(alias[c] for c in spec.code if others))

    def _count_faults(self, table: str, stored: Stored) -> None:
        ((lines, matched, timed, different),) = self.database.sql(
            f"SELECT count(*), count(patient), count({stored.time}), count(DISTINCT content) FROM {stored.view}"
        ).fetchall()
        if lines and not matched:
            raise InputError(
                f"No '{self.study.id}' of the table '{table}' is a patient's. Write the ids alike in both."
            )
        faults = {
            "have no patient and are left out": lines - matched,
            "have no time and are left out": lines - timed,
            "repeat another in every column, and are kept": lines - different,
        }
        self.notes += [f"{table}: {count:,} lines {fault}." for fault, count in faults.items() if count]


@contextmanager
def open_store(project: Project, frame: pd.DataFrame) -> Iterator[Store]:
    ids = frame[project.study.id] if project.study.id else pd.Series(index=frame.index, dtype="str")
    with private_database(memory_limit=MEMORY_LIMIT, preserve_insertion_order="false") as (database, folder):
        yield Store(project, ids, database, folder)
