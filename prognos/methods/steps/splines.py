"""Lets a linear model bend."""

from itertools import pairwise
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from prognos.methods.graph import Graph
from prognos.methods.method import Method


class LinearSplines(TransformerMixin, BaseEstimator):
    """Adds, for each column with more than two values, a ramp from 0 to 1 between each pair of quantile knots.

    Under a ridge penalty, the curve is drawn towards the straight line of the column itself.
    """

    def __init__(self, *, knots: int = 6) -> None:
        self.knots = knots

    def fit(self, X: np.ndarray, y: object = None) -> Self:
        self.n_features_in_ = X.shape[1]
        quantiles = np.quantile(X, np.linspace(0, 1, self.knots), axis=0, method="nearest").T
        knots = [np.unique(row) for row in quantiles]
        ramps = [(c, low, high - low) for c, at in enumerate(knots) if len(at) > 2 for low, high in pairwise(at)]
        columns, self.start_, self.width_ = np.array(ramps).reshape(-1, 3).T
        self.columns_ = columns.astype(int)
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        prepared = X.take(np.r_[: X.shape[1], self.columns_], axis=1).astype(float, copy=False)
        ramps = prepared[:, X.shape[1] :]
        ramps -= self.start_
        ramps /= self.width_
        ramps.clip(0, 1, out=ramps)
        return prepared

    def get_feature_names_out(self, input_features: np.ndarray) -> np.ndarray:
        ramps = (f"{input_features[column]} ramp {number}" for number, column in enumerate(self.columns_))
        return np.array([*input_features, *ramps])


def export(graph: Graph, splines: LinearSplines, x: str) -> str:
    if not len(splines.columns_):
        return x
    along = graph.op("Div", graph.op("Sub", graph.columns(x, splines.columns_), splines.start_), splines.width_)
    return graph.op("Concat", x, graph.op("Clip", along, 0.0, 1.0), axis=1)


METHOD = Method(LinearSplines(), export=export)
