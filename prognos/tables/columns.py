"""A grid's columns in three plain types, and the spelling of those that are text."""

from collections.abc import Collection, Mapping

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from prognos.config.source import Source
from prognos.tables.arrays import Kind
from prognos.tables.cells import Cells, missing_numbers, tidy_sql
from prognos.tables.grid import Grid, Reading
from prognos.tables.kinds import Speller
from prognos.tables.sql import literal, quote

_HEAD_CELLS = 200_000


def stated_kinds(source: Source, text: Collection[str]) -> dict[str, Kind]:
    return {**source.types, **dict.fromkeys(text, "text")}


def plain_columns(
    grid: Grid, inner: Mapping[str, str], kinds: Mapping[str, Kind], source: Source, rows: int | None = None
) -> duckdb.DuckDBPyRelation:
    """The columns as c0, c1 and so on: DOUBLE or TIMESTAMP where the file says so, and otherwise VARCHAR."""
    types = dict(zip(grid.relation.columns, map(str, grid.relation.types), strict=True))
    kinds = {**_typed_kinds(grid.relation, inner, types, kinds, rows), **kinds}
    return grid.relation.project(
        ", ".join(
            f"{_plain_sql(quote(column), types[column], kinds.get(name), source)} AS c{place}"
            for place, (name, column) in enumerate(inner.items())
        )
    )


def _is_number(stored: str) -> bool:
    return stored.endswith(("INT", "INTEGER", "FLOAT", "DOUBLE")) or stored.startswith("DECIMAL")


def _typed_kinds(
    relation: duckdb.DuckDBPyRelation,
    inner: Mapping[str, str],
    types: Mapping[str, str],
    stated: Collection[str],
    rows: int | None,
) -> dict[str, Kind]:
    """Stored numbers that may be ids too long for a float, or dates as 20200403, are settled from their digits."""
    numbers = {
        name: quote(column) for name, column in inner.items() if _is_number(types[column]) and name not in stated
    }
    if not numbers:
        return {}
    tests = (
        f"max({column}) >= 1e15 OR (min({column}) >= 19000101 AND max({column}) <= 20991231)"
        for column in numbers.values()
    )
    found = (relation.limit(rows) if rows else relation).aggregate(", ".join(tests)).fetchall()[0]
    return {name: "text" for name, is_odd in zip(numbers, found, strict=True) if is_odd}


def _plain_sql(column: str, stored: str, kind: Kind | None, source: Source) -> str:
    if _is_number(stored):
        marks = "".join(f", {number}" for number in missing_numbers(source))
        kept = f"CASE WHEN {column}::DOUBLE NOT IN ('nan'::DOUBLE{marks}) THEN {column} END"
        if kind in ("text", "date"):
            is_whole = stored.endswith(("INT", "INTEGER"))
            return f"({kept})::VARCHAR" if is_whole else f"regexp_replace(({kept})::VARCHAR, '\\.0+$', '')"
        # By way of text, so that a single-precision 0.1 stays 0.1.
        return f"({kept})::VARCHAR::DOUBLE" if stored == "FLOAT" else f"({kept})::DOUBLE"
    if stored.startswith(("DATE", "TIMESTAMP")):
        date = f"timezone('UTC', {column})" if "ZONE" in stored else f"{column}::TIMESTAMP"
        written = f"replace({date}::VARCHAR, ' 00:00:00', '')"
        if kind not in (None, "date"):
            return written
        marks = ", ".join(map(literal, source.missing))
        return f"CASE WHEN {written} NOT IN ({marks}) THEN {date} END" if marks else date
    if stored == "BOOLEAN":
        return f"CASE WHEN {column} THEN 'True' WHEN NOT {column} THEN 'False' END"
    return f"{column}::VARCHAR"


def evaluate(reading: Reading, values: pa.Array, sql: str) -> pa.Array:
    """An expression of `v` over an array."""
    return reading.database.from_arrow(pa.table({"v": values})).project(sql).to_arrow_table()[0].combine_chunks()


def distinct_cells(reading: Reading, column: pa.ChunkedArray) -> tuple[pa.Array, Cells]:
    """The column's distinct cells as written, and the same made tidy."""
    found = pc.value_counts(column)
    tidy = evaluate(reading, found.field("values"), tidy_sql("v", reading.source))
    return found.field("values"), Cells(tidy, pc.if_else(tidy.is_valid(), found.field("counts"), 0))


def speller_for(reading: Reading, grid: Grid, table: pa.Table) -> Speller:
    head = table.slice(0, _HEAD_CELLS // table.num_columns)
    chunks = [chunk.cast(pa.string()) for column in head.columns if is_text(column) for chunk in column.chunks]
    return Speller(reading, distinct_cells(reading, pa.chunked_array(chunks, pa.string()))[1], grid.delimiter)


def is_text(column: pa.ChunkedArray) -> bool:
    return not (pa.types.is_floating(column.type) or pa.types.is_timestamp(column.type))
