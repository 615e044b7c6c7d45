"""Gradient boosting for a set number of rounds, with scikit-learn's settings and defaults."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import xgboost

from prognos.methods.boosting import BoostedTrees, binned, export_boosted
from prognos.methods.fitting import Shared, once
from prognos.methods.method import Method


@dataclass(kw_only=True, eq=False, repr=False)
class GradientBoosting(BoostedTrees):
    n_estimators: int = 100
    max_depth: int = 3
    learning_rate: float = 0.1
    min_child_weight: float = 1.0
    subsample: float = 1.0
    random_state: int = 0

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None, shared: Shared = None) -> Self:
        settings = self.get_params()
        rounds = settings.pop("n_estimators")
        train = once(shared, "binned", partial(binned, self._begin(X, y, sample_weight)))
        self.booster_ = xgboost.train(self._boosting(train, settings), train, rounds)
        return self


METHOD = Method(
    GradientBoosting(),
    space={
        "n_estimators": {"low": 5, "high": 150},
        "max_depth": {"low": 1, "high": 5},
        "learning_rate": {"low": 0.001, "high": 0.3, "log": True},
    },
    export=export_boosted,
)
