"""Tests between two arms that were scored on the same patients."""

from dataclasses import replace

import numpy as np
from scipy.special import stdtr, stdtrit

from prognos.stats.estimate import Estimate
from prognos.stats.performance import ROUNDING, Draws
from prognos.stats.scales import Z


def paired_test(first: Draws, second: Draws, test_over_train: float) -> tuple[Estimate, float]:
    """The first less the second, and its two-sided p value, which is NaN where undefined.

    The wider of two intervals is taken. That by patient exists on a single hold-out, but takes the fitted models as
    given. Nadeau and Bengio's (2003) corrected t sees how they vary between overlapping splits.
    """
    difference = first - second
    if np.isnan(difference.value):
        return difference.estimate(), np.nan
    by_split, p = first.by_split - second.by_split, difference.p
    if len(by_split := by_split[np.isfinite(by_split)]) > 1:
        error, freedom = np.sqrt(by_split.var(ddof=1) * (1 / len(by_split) + test_over_train)), len(by_split) - 1
        widened = max(error * stdtrit(freedom, 0.975) / Z, difference.error)
        difference = replace(difference, influence=np.array([widened]))
        if error > ROUNDING and not difference.no_interval:
            p = float(np.fmax(p, 2 * stdtr(freedom, -abs(difference.value) / error)))
    if max(difference.error, abs(difference.value)) < ROUNDING:
        return Estimate(0.0, reason="the arms score alike"), 1.0
    return difference.estimate(), p
