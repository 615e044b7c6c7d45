"""A grid as blocks of rows. Spellings are settled once, so that a cell's value owes nothing to its block."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from prognos.errors import InputError
from prognos.tables.arrays import Kind
from prognos.tables.bounds import read_bounds
from prognos.tables.cells import Spelling, tidy_sql
from prognos.tables.columns import distinct_cells, evaluate, is_text, plain_columns, speller_for
from prognos.tables.grid import Grid, Reading, named_columns
from prognos.tables.numbers import finite, plain_numbers
from prognos.tables.rows import foot_rows, idle_rows
from prognos.tables.scanning import SAMPLE_ROWS, fitted_sql
from prognos.tables.table import require_columns

BLOCK_CELLS = 1_000_000

_SAMPLE_CELLS = 10_000_000
_FOOT_ROWS = 1000


@dataclass(frozen=True)
class Block:
    frame: pd.DataFrame
    """Indexed by each row's place in the table."""
    unreadable: Mapping[str, np.ndarray]
    """For a column of numbers or dates, the positions of the cells that are not."""
    idle: np.ndarray
    """Whether each row is no patient's: empty, a repeat of the header, or a total or note at the foot."""
    units: Mapping[str, str] = field(default_factory=dict)
    """The unit that was taken off a column's cells."""


def blocks(
    grid: Grid, reading: Reading, kinds: Mapping[str, Kind], id_column: str | None, cells: int
) -> Iterator[Block]:
    inner = named_columns(grid, reading.origin)
    require_columns(inner, kinds, reading.origin)
    ids: dict[str, Kind] = {id_column: "text"} if id_column and id_column in inner else {}
    plain = plain_columns(grid, inner, ids | dict(kinds), reading.source, SAMPLE_ROWS)
    sample = plain.limit(min(SAMPLE_ROWS, _SAMPLE_CELLS // len(inner))).to_arrow_table().rename_columns(list(inner))
    # A query on the connection that is streaming would end the stream.
    columns = _Columns(replace(reading, database=reading.database.cursor()), grid, sample, kinds)
    start = patients = 0
    for raw, is_last in _tables(plain, list(inner), max(1, cells // len(inner))):
        idle = np.zeros(raw.num_rows, bool)
        idle[idle_rows(raw)] = True
        if is_last:
            filled = np.flatnonzero(~idle)
            idle[filled[len(filled) - foot_rows(raw.take(filled)) :]] = True
        values, unreadable = {name: raw[name] for name in ids}, {}
        for name in kinds:
            values[name], unread = columns.read(name, raw[name])
            if len(unread):
                unreadable[name] = unread
        patients += int((~idle).sum())
        if is_last and not patients:
            raise InputError(f"{reading.origin} has no rows under its header.")
        frame = pa.table(values).to_pandas().set_axis(pd.RangeIndex(start, start + len(idle)))
        yield Block(frame, unreadable, idle, columns.units)
        start += len(idle)


def _tables(plain: duckdb.DuckDBPyRelation, names: list[str], rows: int) -> Iterator[tuple[pa.Table, bool]]:
    """The last table is always the same last rows, among which totals are looked for."""
    reader = plain.to_arrow_reader(rows)
    held = reader.schema.empty_table()
    try:
        for batch in reader:
            held = pa.concat_tables([held, pa.table(batch)])
            if (ready := held.num_rows - _FOOT_ROWS) > 0:
                yield held.slice(0, ready).rename_columns(names), False
                held = held.slice(ready)
    except OSError as error:
        # Arrow passes DuckDB's errors on under another type.
        raise duckdb.IOException(str(error)) from None
    yield held.rename_columns(names), True


class _Columns:
    def __init__(self, reading: Reading, grid: Grid, sample: pa.Table, kinds: Mapping[str, Kind]) -> None:
        self._reading, self._speller = reading, speller_for(reading, grid, sample)
        self._sample, self._kinds = sample, kinds
        self._spellings: dict[str, Spelling] = {}
        self._unsettled: set[str] = set()
        written = [name for name, kind in kinds.items() if kind != "text" and is_text(sample[name])]
        self._plain = {name for name in written if kinds[name] == "number" and self._numbers(sample[name]) is not None}
        for name in written:
            if name not in self._plain:
                self._settle(name)
        self.units = {name: spelling.unit for name, spelling in self._spellings.items() if spelling.unit}

    def _numbers(self, column: pa.ChunkedArray) -> pa.ChunkedArray | None:
        return plain_numbers(column, self._reading.source, self._speller.points_are_decimal)

    def _settle(self, name: str) -> None:
        cells = distinct_cells(self._reading, self._sample[name])[1]
        self._spellings[name] = self._speller.spelling(name, cells, self._kinds[name])
        if self._kinds[name] == "number" and not self._speller.decimal_shown(cells):
            self._unsettled.add(name)

    def read(self, name: str, column: pa.ChunkedArray) -> tuple[pa.Array | pa.ChunkedArray, np.ndarray]:
        """The values, and the positions of the cells that cannot be read."""
        if not is_text(column):
            return column, np.empty(0, int)
        if name in self._plain:
            if (numbers := self._numbers(column)) is not None:
                return finite(numbers)
            if name not in self._spellings:
                self._settle(name)
        if name in self._unsettled:
            self._speller.refuse_unclear(name, distinct_cells(self._reading, column)[1])
        written = pc.unique(column)
        places = pc.index_in(column, written)
        if (spelling := self._spellings.get(name)) is None:
            return evaluate(self._reading, written, tidy_sql("v", self._reading.source)).take(places), np.empty(0, int)
        value = fitted_sql("v", spelling.quick_sql("v"), spelling, self._reading.source, "'infinity'")
        found = evaluate(self._reading, written, value)
        unread = pc.invert(evaluate(self._reading, found, "isfinite(v)")).fill_null(False)
        found = pc.if_else(unread, None, found)
        if spelling.kind == "number" and unread.true_count:
            cells = distinct_cells(self._reading, written)[1]
            found = pc.coalesce(found, read_bounds(cells, spelling, self._reading)[0])
        return found.take(places), np.flatnonzero(unread.take(places))
