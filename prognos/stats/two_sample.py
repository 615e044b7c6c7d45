"""Whether two samples differ in any of several shares."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import hypergeom


@dataclass(frozen=True)
class Gap:
    place: int
    """Which of the shares."""
    before: float
    now: float
    p: float


def clearest_gap(before: np.ndarray, of_before: int, now: np.ndarray, of_now: int, least: float) -> Gap:
    """Fisher's exact test of each share, with Bonferroni's correction, so it holds for samples of any size.

    The gap is the most significant of those that are at least `least` wide, or else the widest.
    """
    total, marked = of_before + of_now, before + now
    # Each tail as a survival function, which keeps its precision far out.
    more, fewer = hypergeom.sf(now - 1, total, marked, of_now), hypergeom.sf(before - 1, total, marked, of_before)
    p = np.minimum(1, 2 * len(before) * np.minimum(more, fewer))
    width = np.abs(now / of_now - before / of_before)
    place = int(np.lexsort((-width, np.where(width >= least, p, 2)))[0])
    return Gap(place, float(before[place] / of_before), float(now[place] / of_now), float(p[place]))
