"""Writes chapters as one self-contained page, with each table and figure as a file beside it."""

import base64
import re
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import matplotlib
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure
from matplotlib.text import Text

from prognos.report.exhibit import Chapter
from prognos.report.masking import mask_table
from prognos.tables.write import csv_text

SHOWN_ROWS = 120
_ESTIMATE = re.compile(r"\S+ \(\S+ to \S+\)")
# Text stays text that an editor can select, in the TrueType form that journals ask for.
_FILES: Any = {"svg.fonttype": "none", "svg.hashsalt": "prognos", "pdf.fonttype": 42, "savefig.dpi": 300}


def write_page(folder: Path, title: str, subtitle: str, chapters: Sequence[Chapter], min_cell: int) -> Path:
    chapters = [replace(c, exhibits=tuple(mask_table(each, min_cell) for each in c.exhibits)) for c in chapters]
    images = {}
    for exhibit in (each for chapter in chapters for each in chapter.exhibits):
        if exhibit.table is not None:
            # In place: the whole folder is logged, with any draft that a kill had left in it.
            (folder / f"{exhibit.name}.csv").write_bytes(csv_text(exhibit.table).encode())
        if exhibit.figure is not None:
            svg = _save(exhibit.figure, folder / f"{exhibit.name}.svg")
            images[exhibit.name] = base64.b64encode(svg).decode()
    templates = Environment(loader=PackageLoader("prognos.report"), autoescape=True, undefined=StrictUndefined)
    templates.filters["cell"] = _cell
    templates.tests["estimate"] = lambda value: _ESTIMATE.fullmatch(str(value))
    page = templates.get_template("report.html").render(
        title=title, subtitle=subtitle, chapters=chapters, images=images, shown_rows=SHOWN_ROWS
    )
    (folder / "report.html").write_text(page, encoding="utf-8")
    return folder / "report.html"


def _save(figure: Figure, svg: Path) -> bytes:
    for text in figure.findobj(Text):
        if "mathdefault" not in text.get_text() and "$" in text.get_text():
            text.set_parse_math(False)
    with matplotlib.rc_context(_FILES), warnings.catch_warnings():
        # The page draws text with the reader's own fonts, which may well have the letter.
        warnings.filterwarnings("ignore", "Glyph .* missing from font", UserWarning)
        figure.savefig(svg, metadata={"Date": None})
        figure.set_layout_engine("none")
        figure.savefig(svg.with_suffix(".pdf"), metadata={"CreationDate": None})
    return svg.read_bytes()


def _cell(value: object) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        if value.is_integer():
            return f"{value:,.0f}"
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return str(value)
