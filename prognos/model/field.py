"""One input of a model, and how whatever a caller sends becomes its array."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import pydantic

from prognos.config.bounds import bound_value
from prognos.config.labels import fold_label, synonyms
from prognos.config.section import Section
from prognos.config.study import ColumnSpec
from prognos.model.encoder import MIN_LEVEL_COUNT, common_levels
from prognos.stats.rounding import digits_for, outwards
from prognos.tables.arrays import Kind, kind_of, to_array

_EXPECTED = {"number": "a number", "text": "text", "date": "a date, written YYYY-MM-DD"}


class Field(Section):
    name: str
    kind: Kind
    label: str
    unit: str = ""
    meanings: dict[str, str] = pydantic.Field(default_factory=dict)
    """What its codes mean."""
    levels: tuple[str, ...] = ()
    """The categories seen in training, other than rare ones."""
    usual: tuple[float, float] | None = None
    """The range of all but a thousandth of training values at each end, rounded outwards: no patient's own value."""
    missing: tuple[float | str, ...] = ()
    """The study's codes for a missing value, such as -99, as `read` would give them."""
    bounds: tuple[str, ...] = ()
    """Those such as `<5` that it was trained on. Any other may hide an extreme value, and is refused."""

    @classmethod
    def describe(
        cls, column: pd.Series, spec: ColumnSpec, marks: Sequence[str] = (), bounds: Mapping[str, int] | None = None
    ) -> Self:
        """A mark that is still among the column's values was another table's, and does not apply."""
        name, kind, values = str(column.name), kind_of(column), to_array(column.dropna())
        described = cls(
            name=name,
            kind=kind,
            label=spec.label or name,
            unit=spec.unit or "",
            meanings=spec.values,
            levels=tuple(common_levels(values)) if kind == "text" else (),
            usual=rounded_range(values) if kind == "number" and len(values) else None,
            bounds=tuple(sorted(text for text, uses in (bounds or {}).items() if uses >= MIN_LEVEL_COUNT)),
        )
        codes = described.read(marks)[0]
        missing = [code for code in codes[~pd.isna(codes)].tolist() if not (values == code).any()]
        return described.model_copy(update={"missing": tuple(missing)})

    @property
    def expected(self) -> str:
        return " or ".join([_EXPECTED[self.kind], *self.bounds])

    @cached_property
    def bound_values(self) -> list[float]:
        return [bound_value(text) for text in self.bounds]

    def read(self, values: pd.Series | Sequence[Any]) -> tuple[np.ndarray, list[int]]:
        """The array, and the rows whose value is of the wrong type."""
        array, wrong = self._parse(values)
        for code in self.missing:
            array[array == code] = None
        return array, wrong

    def _parse(self, values: pd.Series | Sequence[Any]) -> tuple[np.ndarray, list[int]]:
        if isinstance(values, pd.Series):
            if self.kind != "text" and kind_of(values) == self.kind and not getattr(values.dtype, "tz", None):
                array = to_array(values)
                return np.where(np.isinf(array), np.nan, array), np.flatnonzero(np.isinf(array)).tolist()
            codes, distinct = pd.factorize(values.astype(object).map(_hashable) if values.dtype == object else values)
            array, wrong = self._parse([*distinct.tolist(), None])
            return array[codes], np.flatnonzero(np.isin(codes, wrong)).tolist()
        parse = self._number if self.kind == "number" else self._text if self.kind == "text" else self._date
        parsed: list[float | str | None] = []
        wrong = []
        for row, value in enumerate(values):
            try:
                parsed.append(None if value is None or value == "" else parse(value))
            except (ValueError, TypeError, OverflowError):
                parsed.append(None)
                wrong.append(row)
        return np.array(parsed, dtype=object if self.kind == "text" else float), wrong

    def _number(self, value: Any) -> float:
        try:
            number = float(value)
        except ValueError:
            if (number := bound_value(str(value))) not in self.bound_values:
                raise
        if number - number != 0:
            raise ValueError
        return number

    @staticmethod
    def _date(value: Any) -> float:
        moment = datetime.fromisoformat(value.isoformat() if isinstance(value, date) else value)
        return (moment.replace(tzinfo=None) - datetime(1970, 1, 1)) / timedelta(days=1)

    def _text(self, value: Any) -> str | None:
        if isinstance(value, list | dict):
            raise TypeError
        if isinstance(value, float):
            value = self._number(value)
        text = str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()
        return self._spellings.get(text) or self._spellings.get(fold_label(text), text) or None

    @cached_property
    def _spellings(self) -> dict[str, str]:
        folded = {fold_label(level): level for level in reversed(self.levels)}
        return synonyms(folded) | folded | {each: each for each in self.levels}


def _hashable(value: Any) -> Any:
    return str(value) if isinstance(value, list | dict | np.ndarray) else value


def rounded_range(values: np.ndarray) -> tuple[float, float]:
    """The range, widened to between ten and a hundred round steps."""
    low, high = np.quantile(values, [0.001, 0.999], method="nearest")
    low, high = (low, high) if low < high else (values.min(), values.max())
    return outwards(low, high, digits_for(high - low or abs(high)))
