"""scikit-learn's trees, grown without its forests' cost per tree, and with a bound on the work for each."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeClassifier

from prognos.methods.fitting import MIN_LEAF, RiskEstimator, TakesGaps


@dataclass(kw_only=True, eq=False, repr=False)
class Forest(RiskEstimator, TakesGaps):
    n_estimators: int = 100
    criterion: str = "gini"
    splitter: str = "best"
    max_depth: int | None = None
    max_features: float | str | None = None
    min_samples_split: int = 2
    min_samples_leaf: int = 5
    """Raised to MIN_LEAF if it is lower."""
    max_leaf_nodes: int = 512
    max_rows: int | None = None
    """For each tree, drawn anew."""
    random_state: int = 0

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        X, y, weight = self._begin(X.astype(np.float32), y, sample_weight)
        settings = self.get_params() | {"min_samples_leaf": max(self.min_samples_leaf, MIN_LEAF)}
        for key in ("n_estimators", "max_rows", "random_state"):
            del settings[key]
        # Only a tree that checks its input learns where to send missing values.
        incomplete = bool(np.isnan(X).any())
        seeds, rng = np.random.RandomState(self.random_state), np.random.default_rng(self.random_state)
        size = min(len(y), self.max_rows or len(y))
        self.estimators_: list[DecisionTreeClassifier] = []
        for seed in seeds.randint(np.iinfo(np.int32).max, size=self.n_estimators):
            rows = np.sort(rng.choice(len(y), size, replace=False)) if size < len(y) else slice(None)
            tree = DecisionTreeClassifier(**settings, random_state=seed)
            with config_context(skip_parameter_validation=bool(self.estimators_)):
                tree.fit(X[rows], y[rows], weight[rows], check_input=incomplete)
            if tree.n_classes_ == 1:
                # A draw without both outcomes: the one value is then the share of whichever it had.
                tree.tree_.value[:] = tree.classes_[0]
            self.estimators_.append(tree)
        return self

    def risk(self, X: np.ndarray) -> np.ndarray:
        X = np.ascontiguousarray(X, dtype=np.float32)
        total = np.zeros(len(X))
        for member in self.estimators_:
            total += member.tree_.value[:, 0, -1][member.tree_.apply(X)]
        return total / len(self.estimators_)

    @property
    def feature_importances_(self) -> np.ndarray:
        total = np.sum([member.tree_.compute_feature_importances() for member in self.estimators_], axis=0)
        return total / (total.sum() or 1)
