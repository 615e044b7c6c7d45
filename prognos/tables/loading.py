"""A grid as a table in memory. Each distinct cell is looked at once, and plain numbers not even that."""

from collections import Counter
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from prognos.config.labels import INITIALS
from prognos.tables.arrays import Kind
from prognos.tables.bounds import read_bounds
from prognos.tables.cells import Cells, missing_numbers
from prognos.tables.columns import distinct_cells, evaluate, is_text, plain_columns, speller_for, stated_kinds
from prognos.tables.grid import Grid, Reading, named_columns
from prognos.tables.kinds import Speller
from prognos.tables.numbers import finite, plain_numbers, without_marks
from prognos.tables.rows import data_rows
from prognos.tables.table import Table

_ANSWERS = {answer.casefold(): answer for answer in ("Yes", "No", "True", "False")}


def load(grid: Grid, reading: Reading, text: Collection[str]) -> Table:
    inner, kinds = named_columns(grid, reading.origin), stated_kinds(reading.source, text)
    raw = plain_columns(grid, inner, kinds, reading.source).to_arrow_table().rename_columns(list(inner))
    if grid.check_rows:
        grid.check_rows()
    raw = data_rows(raw, reading)
    if unnamed := sum(not name.strip() for name in grid.names[1:]):
        reading.notes.append(f"{reading.origin}: {unnamed:,} columns without a name are left out.")
    speller = speller_for(reading, grid, raw)
    quick = [name for name in inner if kinds.get(name) in (None, "number") and is_text(raw[name])]
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        read = partial(plain_numbers, source=reading.source, points_are_decimal=speller.points_are_decimal)
        numbers = dict(zip(quick, pool.map(read, [raw[name] for name in quick]), strict=True))
    columns, unreadable, bounds = {}, {}, {}
    for name in inner:
        column = raw[name] if numbers.get(name) is None else numbers[name]
        if is_text(column):
            column, unread, bounds[name] = _convert(name, column, kinds.get(name), speller, as_written=name in text)
        else:
            column, unread = finite(column)
        columns[name] = column.to_pandas()
        if len(unread):
            unreadable[name] = unread
            reading.notes += (f"{reading.origin}: {note}" for note in _unread_notes(name, column.take(unread)))
    frame = pd.DataFrame(columns, copy=False)
    return Table(reading.origin, frame, tuple(reading.notes), grid.labels, unreadable, reading.decided, bounds)


def _unread_notes(name: str, values: pa.ChunkedArray) -> Iterator[str]:
    if gaps := values.null_count:
        what = "dates" if pa.types.is_timestamp(values.type) else "numbers"
        yield f"cells of '{name}' that are not {what}: {gaps:,}. Training takes them as missing."
    if bounds := len(values) - gaps:
        yield f"cells of '{name}' that are bounds, with < or >: {bounds:,}. A predictor is trained at its bound."


def _convert(
    name: str, column: pa.ChunkedArray, kind: Kind | None, speller: Speller, as_written: bool
) -> tuple[pa.ChunkedArray, np.ndarray, dict[str, int]]:
    """The values, the positions of the cells that are unreadable, and the bounds among those."""
    written, cells = distinct_cells(speller.reading, column)
    places = pc.index_in(column, written)
    spelling = speller.spelling(name, cells, kind)
    if spelling.kind == "text":
        return _levels(cells, as_written).take(places), np.empty(0, int), {}
    values = evaluate(speller.reading, cells.values, spelling.sql("v"))
    if spelling.kind == "number":
        values = pc.if_else(pc.is_finite(values), values, None)
    unread = np.flatnonzero(pc.and_(values.is_null(), cells.values.is_valid()).take(places))
    bounds: dict[str, int] = {}
    if spelling.kind == "number":
        values = without_marks(values, missing_numbers(speller.reading.source))
        if len(unread):
            at_bounds, bounds = read_bounds(cells, spelling, speller.reading)
            values = pc.coalesce(values, at_bounds)
    return values.take(places), unread, bounds


def _levels(cells: Cells, as_written: bool) -> pa.Array:
    """Labels that differ only in case, spaces or a final full stop take their commonest spelling."""
    keys = pc.utf8_lower(pc.utf8_normalize(cells.values, "NFKC"))
    keys = pc.replace_substring_regex(pc.utf8_rtrim(keys, "."), r"\s\s+", " ")
    # Beside Aa, the genotypes AA and aa are not other spellings of it.
    pairs = cells.matching("[A-Za-z]{2}").values.to_pylist()
    genes = pa.array([pair.lower() for pair in pairs if pair[0] == pair[1].swapcase()], keys.type)
    keys = pc.if_else(pc.is_in(keys, genes), cells.values, keys)
    keys = _without_initials(keys)
    distinct = pc.unique(keys).drop_null()
    if len(distinct) <= 2 and set(distinct.to_pylist()) <= set(_ANSWERS):
        return pa.array([_ANSWERS.get(key) for key in keys.to_pylist()], pa.string())
    if as_written or len(distinct) == pc.count_distinct(cells.values).as_py():
        return cells.values
    uses: Counter[tuple[str, str]] = Counter()
    for key, value, count in zip(keys.to_pylist(), cells.values.to_pylist(), cells.counts.to_pylist(), strict=True):
        if key is not None:
            uses[key, " ".join(value.split())] += count
    commonest = dict(sorted(sorted(uses, reverse=True), key=uses.__getitem__))
    return pa.array([commonest.get(key) for key in keys.to_pylist()], pa.string())


def _without_initials(keys: pa.Array) -> pa.Array:
    """Only beside a whole word, and with both answers: otherwise N may be anything."""
    found = set(keys.filter(pc.is_in(keys, pa.array([*INITIALS, *INITIALS.values()]))).to_pylist())
    if found - set(INITIALS) and all(found & set(pair) for pair in INITIALS.items()):
        for initial, word in INITIALS.items():
            keys = pc.if_else(pc.equal(keys, initial), word, keys)
    return keys
