"""Trees grown by XGBoost, on histograms."""

import json
from typing import Any

import numpy as np
import xgboost
from scipy.special import logit

from prognos.methods.fitting import MIN_LEAF, RiskEstimator, Rows, TakesGaps
from prognos.methods.graph import Graph
from prognos.methods.trees import Tree, sum_of_trees

BINS = 64


class BoostedTrees(RiskEstimator, TakesGaps):
    booster_: xgboost.Booster

    def risk(self, X: np.ndarray) -> np.ndarray:
        return self.booster_.inplace_predict(X)

    @property
    def feature_importances_(self) -> np.ndarray:
        gains = self.booster_.get_score(importance_type="total_gain")
        total = np.array([gains.get(f"f{column}", 0.0) for column in range(self.n_features_in_)])
        return total / (total.sum() or 1)

    def _boosting(self, train: xgboost.DMatrix, settings: dict[str, Any]) -> dict[str, Any]:
        self.base_risk_ = float(np.average(train.get_label(), weights=train.get_weight().astype(float)))
        return growing(train, settings | {"objective": "binary:logistic", "base_score": self.base_risk_}, 1 / 4)


def binned(rows: Rows) -> xgboost.DMatrix:
    return xgboost.QuantileDMatrix(rows[0], rows[1], weight=rows[2], max_bin=BINS, nthread=1)


def growing(train: xgboost.DMatrix, settings: dict[str, Any], curvature: float) -> dict[str, Any]:
    """XGBoost sizes a leaf by its weights times the loss's second derivative, which is at most `curvature`."""
    too_few = curvature * float(np.sort(train.get_weight())[1 - MIN_LEAF :].sum())
    least = max(settings["min_child_weight"], 1.001 * too_few)
    return settings | {"min_child_weight": least, "max_bin": BINS, "nthread": 1}


def export_sum(graph: Graph, model: BoostedTrees, x: str) -> str:
    trees = []
    for tree in json.loads(model.booster_.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]:
        # One array holds thresholds and leaf values. XGBoost goes left on "below", not on "at most".
        numbers = np.array(tree["split_conditions"], dtype=np.float32)
        left, right, column, missing_left = (
            np.array(tree[key]) for key in ("left_children", "right_children", "split_indices", "default_left")
        )
        trees.append(Tree(left, right, column, np.nextafter(numbers, np.float32(-np.inf)), missing_left, numbers))
    return sum_of_trees(graph, trees, x)


def export_boosted(graph: Graph, model: BoostedTrees, x: str) -> str:
    return graph.op("Sigmoid", graph.op("Add", export_sum(graph, model, x), logit(model.base_risk_)))
