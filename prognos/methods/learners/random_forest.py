"""A random forest with scikit-learn's settings, grown by XGBoost in a fraction of the time."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import xgboost

from prognos.methods.boosting import BoostedTrees, binned, export_sum, growing
from prognos.methods.fitting import MIN_LEAF, Shared, once, subsample
from prognos.methods.method import Method

# The share of distinct rows in a bootstrap sample. XGBoost draws without replacement.
IN_BAG = 0.632


@dataclass(kw_only=True, eq=False, repr=False)
class RandomForest(BoostedTrees):
    n_estimators: int = 100
    max_depth: int | None = None
    max_features: float | str = "sqrt"
    """A share of the columns, "sqrt" or "log2"."""
    min_samples_leaf: int = 5
    max_leaf_nodes: int = 256
    max_rows: int = 100_000
    random_state: int = 0

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None, shared: Shared = None) -> Self:
        rows, width = self._begin(X, y, sample_weight), X.shape[1]

        def drawn() -> xgboost.DMatrix:
            X, y, weight = subsample(rows, self.max_rows, self.random_state)
            return binned((X, y, weight / weight.mean()))

        train = once(shared, ("drawn", self.max_rows, self.random_state), drawn)
        named = {"sqrt": np.sqrt(width) / width, "log2": max(np.log2(width), 1) / width}
        settings = {
            # Squared error on 0 and 1 is Gini's criterion, and one whole step from 0 is the leaf's share of events.
            "objective": "reg:squarederror",
            "base_score": 0,
            "learning_rate": 1,
            "reg_lambda": 0,
            "num_parallel_tree": self.n_estimators,
            "subsample": IN_BAG,
            "colsample_bynode": named[self.max_features] if isinstance(self.max_features, str) else self.max_features,
            "grow_policy": "lossguide",
            "max_depth": self.max_depth or 0,
            "max_leaves": self.max_leaf_nodes,
            "min_child_weight": self.min_samples_leaf,
            "random_state": self.random_state,
        }
        self.booster_ = xgboost.train(growing(train, settings, curvature=1), train, 1)
        return self

    def risk(self, X: np.ndarray) -> np.ndarray:
        # A sum in single precision can pass 1.
        return super().risk(X).clip(0, 1)


METHOD = Method(
    RandomForest(),
    space={
        "max_depth": {"low": 1, "high": 80, "log": True},
        "max_features": ["sqrt", "log2"],
        "min_samples_leaf": {"low": MIN_LEAF, "high": 50, "log": True},
    },
    export=export_sum,
)
