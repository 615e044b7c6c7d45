"""What our own learners share: scikit-learn's interface over one risk, and the choice of rows to fit on."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import train_test_split

# A saved leaf that described fewer would give away their outcomes.
MIN_LEAF = 3

Rows = tuple[np.ndarray, np.ndarray, np.ndarray]
Shared = dict[Hashable, Any] | None
T = TypeVar("T")


class TakesGaps(BaseEstimator):
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class RiskEstimator(ClassifierMixin, BaseEstimator):
    def risk(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        risk = self.risk(X).astype(float)
        return np.column_stack([1 - risk, risk])

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.predict_proba(X).argmax(axis=1)

    def _begin(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Rows:
        self.classes_, self.n_features_in_ = np.array([0, 1]), X.shape[1]
        return X, np.asarray(y, dtype=int), np.ones(len(y)) if sample_weight is None else sample_weight


def once(shared: Shared, key: Hashable, make: Callable[[], T]) -> T:
    """What all trials on the same rows need. Each thread has its own: XGBoost's matrices are not thread-safe."""
    kept, key = {} if shared is None else shared, (key, threading.get_ident())
    if key not in kept:
        kept[key] = make()
    return kept[key]


def hold_out(rows: Rows, share: float, seed: int) -> tuple[Rows, Rows]:
    """Rows to fit on, and rows that say when to stop."""
    parts = train_test_split(*rows, test_size=share, stratify=rows[1], random_state=seed)
    return tuple(parts[::2]), tuple(parts[1::2])


def subsample(rows: Rows, limit: int, seed: int) -> Rows:
    """At most `limit` rows. A rare class gets up to a fifth of them, and the weights restore its prevalence."""
    X, y, weight = rows
    if len(y) <= limit:
        return rows
    rng, counts = np.random.default_rng(seed), np.bincount(y)
    rare = min(counts.min(), max(limit // 5, limit * counts.min() // len(y)))
    sizes = np.array([rare, limit - rare] if counts[0] < counts[1] else [limit - rare, rare])
    kept = np.sort(np.concatenate([rng.choice(np.flatnonzero(y == k), sizes[k], replace=False) for k in (0, 1)]))
    return X[kept], y[kept], weight[kept] * (counts / sizes)[y[kept]] * limit / len(y)


def standardise(X: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The standard scores, means and scales. A constant column keeps the scale 1, whatever its rounding error."""
    mean, scale = X.mean(axis=0), np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1)
    return (X - mean) / scale, mean, scale


class LinearRisk(RiskEstimator):
    def risk(self, X: np.ndarray) -> np.ndarray:
        return expit(X @ self.coef_[0] + self.intercept_)

    def _unscale(self, slopes: np.ndarray, intercept: float, mean: np.ndarray, scale: np.ndarray) -> None:
        self.coef_ = (slopes / scale)[None]
        self.intercept_ = intercept - self.coef_ @ mean
