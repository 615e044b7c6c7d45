"""Reads a study's tables: patients into pandas, lines as a DuckDB relation."""

import csv
import shutil
import weakref
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from tempfile import mkdtemp

import duckdb
import pyarrow as pa

from prognos.config.source import Source
from prognos.errors import InputError
from prognos.tables.arrays import Kind
from prognos.tables.blocks import Block, blocks
from prognos.tables.database import private_database
from prognos.tables.delimited import open_delimited
from prognos.tables.grid import Grid, Reading, grid_of
from prognos.tables.limits import MAX_LOADED_BYTES, require_within
from prognos.tables.loading import load
from prognos.tables.locate import locate, origin_of
from prognos.tables.packaged import read_packaged
from prognos.tables.parquet import open_parquet
from prognos.tables.scanning import scan, scan_errors
from prognos.tables.sql import quote
from prognos.tables.statistical import READERS, open_statistical
from prognos.tables.table import Table
from prognos.tables.workbook import open_workbook

__all__ = ["open_relation", "origin_of", "quote", "read_blocks", "read_table", "scan_errors"]

_OPENERS = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), open_workbook),
    **dict.fromkeys((".parquet", ".pq"), open_parquet),
    **dict.fromkeys(READERS, open_statistical),
}


def read_table(source: Source, folder: Path, text: Collection[str] = ()) -> Table:
    """The columns in `text` are read as written, so that ids and codes keep their leading zeros."""
    origin = origin_of(source)
    with private_database() as (database, scratch), scan_errors(origin):
        reading = Reading(database, source, folder, origin, lambda: Path(mkdtemp(dir=scratch)), whole=True)
        return load(_open(reading), reading, text)


def read_blocks(
    source: Source, folder: Path, kinds: Mapping[str, Kind], id_column: str | None, notes: list[str], cells: int
) -> Iterator[Block]:
    """The columns in `kinds`, and the id as written, about `cells` of the file at a time. Adds to `notes`."""
    origin = origin_of(source)
    with private_database() as (database, scratch), scan_errors(origin):
        reading = Reading(database, source, folder, origin, lambda: Path(mkdtemp(dir=scratch)), False, notes)
        yield from blocks(_open(reading), reading, kinds, id_column, cells)


def open_relation(
    database: duckdb.DuckDBPyConnection,
    source: Source,
    folder: Path,
    text: Collection[str] = (),
    typed: Collection[str] | None = None,
) -> duckdb.DuckDBPyRelation:
    """Each column as VARCHAR, DOUBLE or TIMESTAMP. Keep `database` for as long as the relation.

    Where `typed` is given, its columns must be there, and the others are left as text.
    Types are settled from the first rows, and a later cell that does not fit fails the scan. So run whatever
    scans the relation inside `with scan_errors(origin_of(source)):`, which turns that into an InputError.
    """

    def scratch() -> Path:
        made = mkdtemp(prefix="prognos-")
        weakref.finalize(database, shutil.rmtree, made, ignore_errors=True)
        return Path(made)

    reading = Reading(database, source, folder, origin_of(source), scratch, whole=False)
    with scan_errors(reading.origin):
        return scan(_open(reading), reading, text, typed)


def _open(reading: Reading) -> Grid:
    if reading.source.synthetic:
        from prognos.tables.synthetic import read_synthetic

        return grid_of(reading, read_synthetic(reading.source))
    if reading.source.dataset:
        return grid_of(reading, pa.Table.from_pandas(read_packaged(reading.source.dataset), preserve_index=False))
    try:
        path = locate(reading)
        opener = _OPENERS.get(path.suffix.lower(), open_delimited)
        if reading.whole or opener not in (open_delimited, open_parquet):
            require_within(path.stat().st_size, MAX_LOADED_BYTES, "bytes", reading.origin)
        return opener(path, reading)
    except (OSError, csv.Error) as error:
        raise InputError(f"Cannot read {reading.origin}: {getattr(error, 'strerror', None) or error}.") from error
