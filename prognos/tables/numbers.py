"""Columns of plain numbers, which need no look at their spelling."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from prognos.config.source import Source
from prognos.tables.cells import missing_marks, missing_numbers


def plain_numbers(column: pa.ChunkedArray, source: Source, points_are_decimal: bool) -> pa.ChunkedArray | None:
    """The column as numbers, where there is no doubt that each cell is one."""
    numbers = None if source.missing else _cast(column)
    if numbers is None:
        column = pc.ascii_trim_whitespace(column)
        column = pc.if_else(pc.is_in(column, pa.array(missing_marks(source))), None, column)
        if (numbers := _cast(column)) is None:
            return None
    low, high = (extreme.as_py() or 0 for extreme in pc.min_max(numbers).values())
    # In the order of text, cells with a leading zero lie between "00" and "0:".
    has_zeros = pc.any(pc.and_(pc.greater_equal(column, "00"), pc.less(column, "0:"))).as_py()
    has_points = not points_are_decimal and pc.any(pc.match_substring(column, ".")).as_py()
    if has_zeros or has_points or high >= 1e15 or (low >= 19000101 and high <= 20991231):
        return None
    return without_marks(numbers, missing_numbers(source))


def _cast(column: pa.ChunkedArray) -> pa.ChunkedArray | None:
    try:
        # A cast that fails is slow, so a column of words is found out on its first rows.
        column.slice(0, 1000).cast(pa.float64())
        return column.cast(pa.float64())
    except pa.ArrowInvalid:
        return None


def without_marks(numbers: pa.ChunkedArray, marks: list[float]) -> pa.ChunkedArray:
    return pc.if_else(pc.is_in(numbers, pa.array(marks)), None, numbers) if marks else numbers


def finite(column: pa.ChunkedArray) -> tuple[pa.ChunkedArray, np.ndarray]:
    if pa.types.is_floating(column.type) and pc.any(infinite := pc.is_inf(column)).as_py():
        return pc.if_else(infinite, None, column), np.flatnonzero(infinite.fill_null(False))
    return column, np.empty(0, int)
