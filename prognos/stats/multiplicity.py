"""Allows for the number of tests."""

import numpy as np


def holm(p: np.ndarray) -> np.ndarray:
    """The p values that are defined, adjusted for the family-wise error (Holm 1979)."""
    order, adjusted = np.argsort(p)[: np.isfinite(p).sum()], np.full(len(p), np.nan)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)))
    return adjusted
