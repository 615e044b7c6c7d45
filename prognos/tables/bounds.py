"""Cells such as `<5` among a column's numbers."""

from collections import Counter

import pyarrow as pa

from prognos.config.bounds import bound_text, bound_value
from prognos.tables.cells import Cells, Spelling
from prognos.tables.columns import evaluate
from prognos.tables.grid import Reading


def read_bounds(cells: Cells, spelling: Spelling, reading: Reading) -> tuple[pa.Array, dict[str, int]]:
    """Each cell's value if it is a bound, and how often each bound is written."""
    number = spelling.sql("ltrim(v, '<>≤≥= ')")
    numbers = evaluate(reading, cells.values, f"CASE WHEN regexp_matches(v, '^[<>≤≥]') THEN {number} END")
    values, uses = numbers.to_pylist(), Counter[str]()
    for place in (place for place, value in enumerate(values) if value is not None):
        text = bound_text(cells.values[place].as_py(), values[place])
        values[place] = bound_value(text)
        uses[text] += cells.counts[place].as_py()
    return pa.array(values, pa.float64()), dict(uses)
