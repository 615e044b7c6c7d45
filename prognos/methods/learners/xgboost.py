"""XGBoost, stopped when the log loss of held-out patients stops falling."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import xgboost

from prognos.methods.boosting import BoostedTrees, binned, export_boosted
from prognos.methods.fitting import Rows, Shared, hold_out, once
from prognos.methods.graph import Graph
from prognos.methods.method import Method

RARE = 0.1
# Scoring the held-out patients after each round costs a quarter as much as the round.
CHECK_EVERY = 5


@dataclass(kw_only=True, eq=False, repr=False)
class EarlyStoppedXGBoost(BoostedTrees):
    max_depth: int = 4
    learning_rate: float = 0.05
    min_child_weight: float = 3.0
    subsample: float = 0.8
    colsample_bynode: float = 0.5
    reg_lambda: float = 5.0
    max_rounds: int = 1000
    patience: int = 25
    random_state: int = 0

    def fit(
        self,
        X: np.ndarray,
        y: np.ndarray,
        sample_weight: np.ndarray | None = None,
        validation: Rows | None = None,
        shared: Shared = None,
        resampled: bool = False,
    ) -> Self:
        """`validation` is (X, y, weight). Without it, a sixth of the rows is held out.

        On resampled rows it grows overconfident while it still learns. Recalibration mends that, so AUROC stops it.
        """
        matrices = partial(self._matrices, self._begin(X, y, sample_weight), validation)
        self.rare_flags_, train, held_out = once(shared, ("stopped", self.random_state), matrices)
        metric, sign = ("auc", -1) if resampled else ("logloss", 1)
        settings = self.get_params() | {"eval_metric": metric}
        rounds, patience = settings.pop("max_rounds"), settings.pop("patience")
        booster, best = xgboost.Booster(self._boosting(train, settings), [train, held_out]), (np.inf, 0)
        for done in range(1, rounds + 1):
            booster.update(train, done - 1)
            if done % CHECK_EVERY == 0 or done in (1, rounds):
                best = min(best, (sign * float(booster.eval(held_out).rpartition(":")[2]), done))
                if done - best[1] >= patience:
                    break
        self.booster_ = booster[: best[1]]
        return self

    def _matrices(self, rows: Rows, validation: Rows | None) -> tuple[np.ndarray, xgboost.DMatrix, xgboost.DMatrix]:
        if validation is None:
            rows, validation = hold_out(rows, 1 / 6, self.random_state)
        self.rare_flags_ = _rare_flags(rows[0])
        held_out = xgboost.DMatrix(self._sparse(validation[0]), validation[1], weight=validation[2], nthread=1)
        return self.rare_flags_, binned((self._sparse(rows[0]), *rows[1:])), held_out

    def risk(self, X: np.ndarray) -> np.ndarray:
        return super().risk(self._sparse(X))

    def _sparse(self, X: np.ndarray) -> np.ndarray:
        """XGBoost skips missing cells, so a rare flag's zeros cost nothing once they are missing too."""
        return np.where((X == 0) & self.rare_flags_, np.float32("nan"), X.astype(np.float32))


def _rare_flags(X: np.ndarray) -> np.ndarray:
    """Of the columns that are missing together, one keeps its zeros, so that a gap can still be told from them."""
    ones, gaps = X == 1, np.isnan(X)
    rare = (ones | gaps | (X == 0)).all(axis=0) & (ones.mean(axis=0) < RARE)
    patterns = {np.packbits(gaps[:, column]).tobytes(): column for column in np.flatnonzero(gaps.any(axis=0))[::-1]}
    rare[list(patterns.values())] = False
    # XGBoost is quickest with no gap at all, so a few flags are not worth one.
    return rare & (rare.mean() > 0.5)


def export(graph: Graph, model: EarlyStoppedXGBoost, x: str) -> str:
    if model.rare_flags_.any():
        x = graph.op("Where", graph.op("And", graph.op("Equal", x, 0.0), model.rare_flags_), np.nan, x)
    return export_boosted(graph, model, x)


METHOD = Method(
    EarlyStoppedXGBoost(),
    space={
        "max_depth": {"low": 1, "high": 7},
        "learning_rate": {"low": 0.03, "high": 0.15, "log": True},
        "min_child_weight": {"low": 0.5, "high": 30.0, "log": True},
        "subsample": {"low": 0.5, "high": 1.0},
        "colsample_bynode": {"low": 0.1, "high": 1.0},
        "reg_lambda": {"low": 0.5, "high": 50.0, "log": True},
    },
    export=export,
    bagged=True,
)
