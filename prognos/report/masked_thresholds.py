"""Which thresholds' figures can be shown together, when any two of them can be subtracted."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from prognos.stats.performance import Tested

_SIDES = ((1, "events"), (0, "non-events"))


def masked_thresholds(tested: Tested, flags: Sequence[np.ndarray], min_cell: int) -> Iterator[str]:
    """Why each is masked, or nothing where it is shown. Of two that are too close, the earlier is shown."""
    repeats = tested.repeat.max() + 1
    key = pd.factorize(tested.patient)[0] * repeats + tested.repeat

    def apart(first: np.ndarray, second: np.ndarray, label: int) -> float:
        """In patients of the average repeat."""
        more, fewer = (len(pd.unique(key[(tested.label == label) & only])) for only in (first > second, first < second))
        return abs(more - fewer) / repeats

    # The totals are known, as if flagging nobody and flagging everybody were shown.
    shown = [("flagged", np.zeros(len(key), dtype=bool)), ("unflagged", np.ones(len(key), dtype=bool))]
    for flagged in flags:
        small = (
            f"<{min_cell} {side} {where}"
            for where, other in shown
            for label, side in _SIDES
            if 0 < apart(flagged, other, label) < min_cell
        )
        if not (reason := next(small, "")):
            shown.append(("between this row and another", flagged))
        yield reason
