"""Rounding that keeps a stored figure from being one patient's own value."""

import numpy as np


def digits_for(spread: float) -> int:
    """The decimal places of a round step that goes into the spread between ten and a hundred times."""
    return 1 - int(np.floor(np.log10(spread or 1)))


def outwards(low: float, high: float, digits: int) -> tuple[float, float]:
    scale = 10.0**digits
    return round(float(np.floor(low * scale) / scale), digits), round(float(np.ceil(high * scale) / scale), digits)
