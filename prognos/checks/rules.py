"""A suite's rules about single rows, as plain array checks that are quick enough for every request."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from prognos.config.expression import Columns, is_missing
from prognos.config.section import Section
from prognos.tables.arrays import kind_of

Scalar = float | str

# The limits of a number about which nothing is known. JSON has no infinity, and single precision ends soon after.
FINITE = 1e30


@dataclass(frozen=True, eq=False)
class Bounds:
    """The least and the greatest value allowed: one pair, or a pair for each row of a matrix."""

    low: np.ndarray
    high: np.ndarray

    def outside(self, values: np.ndarray) -> np.ndarray:
        return (values < self.low) | (values > self.high)


class Rule(Section):
    kind: Literal["range", "in_set", "not_in_set", "not_null", "greater", "equal", "pair_in_set"]
    columns: tuple[str, ...]
    text: str
    """The rule in words."""
    critical: bool
    low: float | None = None
    high: float | None = None
    strict_low: bool = False
    strict_high: bool = False
    values: tuple[Scalar | tuple[Scalar, Scalar], ...] = ()

    def suits(self, frame: pd.DataFrame) -> bool:
        """Whether the columns are there, with the type of value that the rule speaks of."""
        if not all(name in frame for name in self.columns):
            return False
        text = [kind_of(frame[name]) == "text" for name in self.columns]
        if self.kind in ("in_set", "not_in_set"):
            return any(isinstance(value, str) == text[0] for value in self.values)
        return not any(text) or self.kind not in ("range", "greater")

    def broken(self, columns: Columns) -> np.ndarray:
        """Which rows break the rule. A missing value breaks only `not_null`."""
        first, last = columns[self.columns[0]], columns[self.columns[-1]]
        match self.kind:
            case "not_null":
                return is_missing(first)
            case "range":
                return self._bounds.outside(first)
            case "greater":
                return first <= last if self.strict_low else first < last
            case "equal":
                wrong = first != last
            case "pair_in_set":
                wrong = np.array([pair not in self.values for pair in zip(first, last, strict=True)], dtype=bool)
            case _:
                wrong = is_listed(first, self._set, invert=self.kind == "in_set")
        return wrong & ~is_missing(first) & ~is_missing(last) if np.count_nonzero(wrong) else wrong

    @cached_property
    def _bounds(self) -> Bounds:
        low, high = -np.inf if self.low is None else self.low, np.inf if self.high is None else self.high
        return Bounds(
            np.array(np.nextafter(low, np.inf) if self.strict_low else low),
            np.array(np.nextafter(high, -np.inf) if self.strict_high else high),
        )

    @cached_property
    def _set(self) -> frozenset[object]:
        return frozenset(self.values)


def is_listed(values: np.ndarray, listed: frozenset[object], *, invert: bool) -> np.ndarray:
    # np.isin is slow to start, and quick on many numbers.
    if len(values) > 1000 and values.dtype != object:
        return np.isin(values, [value for value in listed if isinstance(value, float)], invert=invert)
    return np.array([(value in listed) != invert for value in values.tolist()], dtype=bool)
