"""Excel and OpenDocument workbooks, through calamine."""

import zipfile
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from prognos.errors import InputError
from prognos.tables.grid import Grid, Reading, grid_of
from prognos.tables.header import HEAD_ROWS, find_header
from prognos.tables.limits import MAX_CELLS, MAX_LOADED_BYTES, require_within


def open_workbook(path: Path, reading: Reading) -> Grid:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                size = sum(member.file_size for member in archive.infolist())
            require_within(size, MAX_LOADED_BYTES, "bytes unpacked", reading.origin)
        with CalamineWorkbook.from_path(path) as book:
            named = reading.source.sheet
            names = [named] if named in book.sheet_names else book.sheet_names
            sheets = {
                name: sheet for name in names if (sheet := book.get_sheet_by_name(name, load_merged_cells=False)).height
            }
            # A sheet of one column, beside wider ones, holds notes.
            sheets = {name: sheet for name, sheet in sheets.items() if sheet.width > 1} or sheets
            chosen = reading.choose("sheet", sorted(sheets, key=lambda name: -sheets[name].height))
            sheet = sheets[chosen]
            if len(book.sheet_names) > 1:
                reading.decided["sheet"] = chosen
            require_within((sheet.total_height + 1) * (sheet.total_width + 1), MAX_CELLS, "cells", reading.origin)
            rows = sheet.to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"Cannot read {reading.origin} as a workbook: {error}. Save it again, unprotected.") from error
    head = [[_text(cell) for cell in row] for row in rows[: (reading.source.skip or 0) + HEAD_ROWS]]
    names, start = find_header(head, reading)
    columns = [_column([row[place] for row in rows[start:]]) for place in range(len(names))]
    return grid_of(reading, pa.Table.from_arrays(columns, names))


def _column(cells: Sequence[object]) -> pa.Array:
    if all(type(cell) in (float, int) or cell == "" for cell in cells):
        return pa.array([None if cell == "" else cell for cell in cells], pa.float64())
    if any(isinstance(cell, str) and "," in cell for cell in cells):
        # Beside decimal commas, a stored 1.234 would pass for a thousand and more. 1.2340 cannot.
        cells = [f"{cell}0" if isinstance(cell, float) and str(cell)[-4:-3] == "." else cell for cell in cells]
    return pa.array([_text(cell) for cell in cells], pa.string())


def _text(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
