"""Writes a table whole or not at all, with text that no spreadsheet takes for a formula."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pandas as pd

from prognos.errors import InputError
from prognos.tables.durable import replacing

_FORMULA = r"^([=+\-@\t\r])"
# A negative figure, perhaps with its interval, can call nothing.
_FIGURE = r"-[\d.]+( \(-?[\d.]+ to -?[\d.]+\))?"


def csv_text(frame: pd.DataFrame, header: bool = True) -> str:
    safe = frame.copy()
    for column in safe.select_dtypes(include=["str", "object"]):
        text = safe[column].astype("str")
        safe[column] = text.where(text.str.fullmatch(_FIGURE), text.str.replace(_FORMULA, r"'\1", regex=True))
    safe.columns = safe.columns.astype("str").str.replace(_FORMULA, r"'\1", regex=True)
    return safe.to_csv(index=False, header=header, lineterminator="\n")


def require_writable(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".parquet") or path.is_dir():
        raise InputError(f"Cannot write {path}: name a .csv or .parquet file.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
    if not all(os.access(each, os.W_OK) for each in (path.parent, path) if each.exists()):
        raise InputError(f"Cannot write {path}: it, or its folder, is read-only.")


def write_table(frame: pd.DataFrame, path: Path) -> None:
    with write_blocks(path) as write:
        write(frame)


@contextmanager
def write_blocks(path: Path) -> Iterator[Callable[[pd.DataFrame], object]]:
    """Takes frames of the same columns and types. The file appears only once the last is written."""
    require_writable(path)
    try:
        writer = _csv_writer if path.suffix.lower() == ".csv" else _parquet_writer
        with replacing(path) as draft, writer(draft) as write:
            yield write
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


@contextmanager
def _csv_writer(path: Path) -> Iterator[Callable[[pd.DataFrame], object]]:
    with path.open("wb") as file:
        yield lambda frame: file.write(csv_text(frame, header=not file.tell()).encode())


@contextmanager
def _parquet_writer(path: Path) -> Iterator[Callable[[pd.DataFrame], object]]:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    writer = None

    def write(frame: pd.DataFrame) -> None:
        nonlocal writer
        table = pa.Table.from_pandas(frame, preserve_index=False)
        writer = writer or stack.enter_context(ParquetWriter(path, table.schema))
        writer.write_table(table)

    with ExitStack() as stack:
        yield write
