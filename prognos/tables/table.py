"""A table in memory. Numbers are float64, text is pandas' `str`, dates are datetime64."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from prognos.config.study import ColumnSpec
from prognos.errors import InputError, suggest


@dataclass(frozen=True)
class Table:
    origin: str
    """How messages name the table."""
    frame: pd.DataFrame
    notes: tuple[str, ...] = ()
    """What the reader met that the user should hear of. Counts only: notes are logged."""
    columns: Mapping[str, ColumnSpec] = field(default_factory=dict)
    """The variable and value labels that the file carries."""
    unreadable: Mapping[str, np.ndarray] = field(default_factory=dict)
    """For a column of numbers or dates, the positions of cells such as `<0.5` or `pending`."""
    decided: Mapping[str, Any] = field(default_factory=dict)
    """The keys of a Source that say what the reader settled for itself."""
    bounds: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    """For a column of numbers, how often it holds each bound, such as `<0.5`."""


def require_columns(present: Iterable[str], wanted: Iterable[str], origin: str) -> None:
    present = list(present)
    known = set(present)
    for column in wanted:
        if column not in known:
            raise InputError(f"{origin} has no column '{column}'. {suggest(column, present)}")
