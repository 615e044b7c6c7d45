"""A grid as a lazy relation, whose types are settled from its first rows."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager

import duckdb

from prognos.config.source import Source
from prognos.errors import InputError
from prognos.tables.cells import Spelling, missing_numbers, tidy_sql
from prognos.tables.columns import distinct_cells, is_text, plain_columns, speller_for, stated_kinds
from prognos.tables.delimited import wrong_encoding
from prognos.tables.grid import Grid, Reading, named_columns
from prognos.tables.sql import literal, quote
from prognos.tables.table import require_columns

SAMPLE_ROWS = 50_000

_OURS = "prognos: "


def scan(grid: Grid, reading: Reading, text: Collection[str], typed: Collection[str] | None) -> duckdb.DuckDBPyRelation:
    inner, kinds = named_columns(grid, reading.origin), stated_kinds(reading.source, text)
    if typed is not None:
        require_columns(inner, typed, reading.origin)
        kinds |= {name: "text" for name in inner if name not in typed}
    plain = plain_columns(grid, inner, kinds, reading.source, SAMPLE_ROWS)
    sample = plain.limit(SAMPLE_ROWS).to_arrow_table()
    speller = speller_for(reading, grid, sample)
    first, second = ["*"], []
    for name, cell in zip(inner, plain.columns, strict=True):
        value = cell
        if is_text(sample[cell]):
            spelling = speller.spelling(name, distinct_cells(reading, sample[cell])[1], kinds.get(name))
            value = tidy_sql(cell, reading.source)
            if spelling.kind != "text":
                first.append(f"{spelling.quick_sql(cell)} AS quick_{cell}")
                misfit = _misfit_sql(name, cell, spelling.kind, reading)
                value = fitted_sql(cell, f"quick_{cell}", spelling, reading.source, misfit)
        elif sample[cell].type == "double":
            value = f"CASE WHEN isinf({cell}) THEN {_misfit_sql(name, cell, 'number', reading)} ELSE {cell} END"
        second.append(f"{value} AS {quote(name)}")
    return plain.project(", ".join(first)).project(", ".join(second))


def fitted_sql(cell: str, quick: str, spelling: Spelling, source: Source, misfit: str) -> str:
    """The cell's value, given its quick reading, or `misfit` where it cannot be read."""
    tidy = tidy_sql(cell, source)
    is_usual = spelling.is_sound_sql(quick)
    if source.missing:
        is_usual += f" AND {cell} NOT IN ({', '.join(map(literal, source.missing))})"
    # The list names the tidy cell once, for a reading that uses it many times.
    slow = f"list_transform([{tidy}], lambda v: {spelling.sql('v')})[1]"
    value = (
        f"CASE WHEN {is_usual} THEN {quick} WHEN {cell} IS NULL OR ({tidy}) IS NULL THEN NULL "
        f"ELSE coalesce({slow}, {misfit}) END"
    )
    for number in missing_numbers(source) if spelling.kind == "number" else ():
        value = f"nullif({value}, {number})"
    return value


def _misfit_sql(name: str, cell: str, kind: str, reading: Reading) -> str:
    before = f"{_OURS}{reading.origin}: the column '{name}' holds {kind}s, and a cell '"
    after = "' that is not one. Mend it, list it under `missing:` in the study, or give the column's `types:`."
    return f"error({literal(before)} || left({cell}::VARCHAR, 20) || {literal(after)})"


@contextmanager
def scan_errors(origin: str) -> Iterator[None]:
    """Turns a fault that DuckDB meets in a file into an InputError. DuckDB's own message quotes the line."""
    try:
        yield
    except (duckdb.InvalidInputException, duckdb.ConversionException, duckdb.IOException) as error:
        message = str(error)
        if _OURS in message:
            raise InputError(message.partition(_OURS)[2].splitlines()[0]) from None
        if "Invalid unicode" in message:
            raise wrong_encoding(origin) from None
        if "state machine" in message:
            raise InputError(
                f"{origin} has mixed line ends or a stray quote. Save it again, or give `encoding: utf-8` in the study."
            ) from None
        if "format specifier" in message:
            raise InputError(f"The `date_format` of {origin} is not valid. Write it like %d/%m/%Y.") from None
        if line := re.search(r"CSV Error on Line: (\d+)", message):
            raise InputError(
                f"{origin}: line {int(line[1]):,} does not have as many cells as the header, or has a stray quote. "
                "Mend it, or delete it if it is a note."
            ) from None
        raise InputError(f"Cannot read {origin}: {message.splitlines()[0]}") from None
