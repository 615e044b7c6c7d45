"""What a column of numbers can never hold, and what it usually does."""

from collections.abc import Iterator

import numpy as np

from prognos.checks.measurements import recognise, scale_of, words_of
from prognos.checks.rules import FINITE
from prognos.checks.suite import BETWEEN, IN_SET, NOT_IN_SET, Expectation
from prognos.config.study import ColumnSpec
from prognos.stats.rounding import outwards

_MISSING_CODES = (-9999, -999, -99, -88, -77, -9, -8, -7, -1, 777, 888, 999, 999.9, 7777, 8888, 9999, 99999)
_NOT_FLAGS = {"n", "nr", "num", "number", "count", "total", "sum", "mean", "score", "grade", "stage", "days", "visits"}


def draft_numbers(name: str, numbers: np.ndarray, spec: ColumnSpec) -> Iterator[Expectation]:
    """No warning here travels with the model, which has its own for an unusual value."""
    values = np.sort(numbers[np.isfinite(numbers)])
    if _is_flag(name, values, spec):
        yield Expectation.of(IN_SET, name, value_set=[0, 1])
        return
    codes = [code for code in _MISSING_CODES if _stands_apart(values, code)]
    values = values[~np.isin(values, codes)] if codes else values
    known = recognise(name, spec)
    # Zero is often written for "not measured", so it says nothing of the unit.
    if known and (scale := scale_of(known, values[values != 0])):
        arrest = known.zero_in_arrest and _count(values, 0, 0) > 0
        low, high = (0, scale.high) if arrest else scale.limits(values)
        yield Expectation.of(BETWEEN, name, min_value=low, max_value=high)
        if inside := [code for code in codes if low <= code <= high]:
            yield Expectation.of(NOT_IN_SET, name, value_set=inside)
        if arrest:
            yield Expectation.of(NOT_IN_SET, name, "info", value_set=[0])
        values = values[(values >= low) & (values <= high)]
    else:
        yield Expectation.of(BETWEEN, name, min_value=-FINITE, max_value=FINITE)
        if codes:
            yield Expectation.of(NOT_IN_SET, name, "info", value_set=codes)
    if usual := _usual(values):
        share = _count(values, *usual) / np.count_nonzero(~np.isnan(numbers))
        yield Expectation.of(BETWEEN, name, "warning", min_value=usual[0], max_value=usual[1], mostly=with_room(share))


def with_room(share: float) -> float:
    """A share that next year's extract should still reach: a fifth lower, in steps of 5%."""
    return int(share * 16) / 20


def _count(values: np.ndarray, low: float, high: float) -> int:
    return int(values.searchsorted(high, "right") - values.searchsorted(low, "left"))


def _is_flag(name: str, values: np.ndarray, spec: ColumnSpec) -> bool:
    """Zeros and ones, perhaps with a few strays such as 7. A count would have a 2 before it had a 7."""
    if _NOT_FLAGS & {*words_of(f"{name} {spec.label}")} or len(spec.values) > 2:
        return False
    zeros, ones = _count(values, 0, 0), _count(values, 1, 1)
    strays = len(values) - zeros - ones
    return min(zeros, ones) > 0 and _count(values, 0, 4) == zeros + ones and strays <= min(zeros, ones) / 10


def _stands_apart(values: np.ndarray, code: float) -> bool:
    """Whether a code is far more frequent than the numbers around it."""
    count = _count(values, code, code)
    if code < 0:
        return count > 0 and _count(values, -np.inf, -1e-9) == sum(_count(values, c, c) for c in _MISSING_CODES[:9])
    near = _count(values, 0.7 * code, 1.3 * code) - count
    return count >= 3 and count > 2 * near


def _usual(values: np.ndarray) -> tuple[float, float] | None:
    """The middle 98%, widened by a quarter and rounded outwards, so that neither end is a patient's own value."""
    if len(values) < 20:
        return None
    low, high = np.quantile(values, [0.01, 0.99])
    if not 0 < high - low < FINITE:
        return None
    margin, digits = (high - low) / 4, -int(np.floor(np.log10((high - low) / 2)))
    return outwards(max(low - margin, 0) if low >= 0 else low - margin, high + margin, digits)
