"""Removes the least significant column of a logistic regression, until all that remain are significant."""

from typing import Self

import numpy as np

from prognos.methods.method import Method
from prognos.methods.selector import Selector, export_selector
from prognos.methods.steps.mean_impute import MeanImputer
from prognos.stats.association import single_factor
from prognos.stats.logit import fit_logit

# Each removal is a new fit, so the cost grows with the third power of the columns, or faster.
MOST_CANDIDATES = 100


class BackwardElimination(Selector):
    """The largest Wald p over `alpha` leaves first, after any collinear columns. A gap counts as the mean.

    A column that separates the outcomes has no Wald test, so its single-factor p is used. By that p, all but the
    best 100 columns leave before the first fit.
    `removed_` holds the columns' positions in order of leaving, and `removed_p_values_` their p at that time.
    """

    def __init__(self, *, alpha: float = 0.05) -> None:
        self.alpha = alpha

    def fit(
        self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None, groups: np.ndarray | None = None
    ) -> Self:
        X = MeanImputer().fit_transform(X)
        alone = np.nan_to_num(single_factor(X, y).p_values, nan=1)
        ranked = np.argsort(alone, kind="stable").tolist()
        kept, removed = sorted(ranked[:MOST_CANDIDATES]), ranked[MOST_CANDIDATES:][::-1]
        p_values = alone[removed].tolist()
        while len(kept) > 1:
            model = fit_logit(X[:, kept], y, sample_weight, groups)
            p = np.where(model.separated[1:], alone[kept], model.p_values[1:])
            # A collinear column's p is NaN, which argmax takes first.
            worst = int(p.argmax())
            if p[worst] <= self.alpha:
                break
            removed.append(kept.pop(worst))
            p_values.append(p[worst])
        self.removed_, self.removed_p_values_ = np.array(removed, dtype=int), np.array(p_values)
        return self._keep(np.array(kept + removed), len(kept))


METHOD = Method(BackwardElimination(), export=export_selector)
