"""Scales each column to lie between 0 and 1."""

import numpy as np

from prognos.methods.method import Method
from prognos.methods.steps.standardise import Standardiser, export
from prognos.stats.rounding import digits_for, outwards


class UnitRange(Standardiser):
    """The ends are rounded outwards, to the range's second digit, since an extreme is one patient's value.

    A new patient beyond the training range falls outside 0 to 1.
    """

    def _offset_and_scale(self, values: np.ndarray) -> tuple[float, float]:
        low, high = outwards(values.min(), values.max(), digits_for(np.ptp(values)))
        return low, high - low


METHOD = Method(UnitRange(), export=export)
