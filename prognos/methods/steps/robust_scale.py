"""Makes any matrix fit for a penalised linear model."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from prognos.methods.graph import Graph
from prognos.methods.method import Method


class RobustScaler(TransformerMixin, BaseEstimator):
    """Clips each measurement's extreme tails, standardises it, and puts its mean and a flag in place of a gap.

    Two-valued columns are centred and span one unit, so that a rare flag is shrunk like a common one.
    """

    def __init__(self, *, tail: float = 0.005) -> None:
        self.tail = tail

    def fit(self, X: np.ndarray, y: object = None) -> Self:
        self.n_features_in_ = X.shape[1]
        gaps = np.isnan(X)
        statistics = [self._describe(X[~gaps[:, column], column]) for column in range(X.shape[1])]
        self.low_, self.high_, self.mean_, self.scale_ = np.array(statistics).T
        # Columns that are always missing together share one flag, and a few gaps say too little for one.
        patterns = {np.packbits(gaps[:, column]).tobytes(): column for column in np.flatnonzero(gaps.sum(axis=0) >= 5)}
        self.flagged_ = np.array(sorted(patterns.values()), dtype=int)
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        gaps = np.isnan(X)
        prepared = np.hstack([X, gaps[:, self.flagged_]], dtype=float)
        scaled = prepared[:, : X.shape[1]]
        scaled.clip(self.low_, self.high_, out=scaled)
        scaled -= self.mean_
        scaled /= self.scale_
        scaled[gaps] = 0
        return prepared

    def get_feature_names_out(self, input_features: np.ndarray) -> np.ndarray:
        return np.array([*input_features, *(f"{input_features[column]} missing" for column in self.flagged_)])

    def _describe(self, values: np.ndarray) -> tuple[float, float, float, float]:
        if not len(values):
            return 0, 0, 0, 1
        least, most = values.min(), values.max()
        if ((values == least) | (values == most)).all():
            return least, most, values.mean(), most - least or 1
        # The limits are saved with the model, so neither may be one patient's extreme.
        tail = min(max(self.tail, 2 / len(values)), 0.25)
        low, high = np.quantile(values, [tail, 1 - tail])
        if low == high:
            reach = np.abs(values[values != low] - low).mean()
            low, high = max(low - reach, np.floor(least)), min(high + reach, np.ceil(most))
        clipped = np.clip(values, low, high)
        return low, high, clipped.mean(), clipped.std()


def export(graph: Graph, scaler: RobustScaler, x: str) -> str:
    gaps = graph.op("IsNaN", x)
    clipped = graph.op("Min", graph.op("Max", graph.op("Where", gaps, scaler.mean_, x), scaler.low_), scaler.high_)
    scaled = graph.op("Div", graph.op("Sub", clipped, scaler.mean_), scaler.scale_)
    if not len(scaler.flagged_):
        return scaled
    return graph.op("Concat", scaled, graph.double(graph.columns(gaps, scaler.flagged_)), axis=1)


METHOD = Method(RobustScaler(), export=export)
