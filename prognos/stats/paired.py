"""Tests between two arms that were scored on the same patients."""

from dataclasses import replace

import numpy as np

from prognos.stats.estimate import Estimate
from prognos.stats.performance import ROUNDING, Draws


def paired_test(first: Draws, second: Draws, test_over_train: float) -> tuple[Estimate, float]:
    """The first less the second, and its two-sided p value, which is NaN where undefined.

    The standard error is the larger of two. That by patient exists on a single hold-out, but takes the fitted models
    as given. Nadeau and Bengio's (2003) sees how they vary between overlapping splits, but is erratic with few splits.
    """
    difference = first - second
    if np.isnan(difference.value):
        return difference.estimate(), np.nan
    by_split = first.by_split - second.by_split
    if len(by_split := by_split[np.isfinite(by_split)]) > 1:
        error = np.sqrt(by_split.var(ddof=1) * (1 / len(by_split) + test_over_train))
        difference = replace(difference, influence=np.array([max(error, difference.error)]))
    if max(difference.error, abs(difference.value)) < ROUNDING:
        return Estimate(0.0, reason="the arms score alike"), 1.0
    return difference.estimate(), difference.p
