"""A support vector machine. It holds training rows, so it is compared and never saved."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC

from prognos.methods.fitting import RiskEstimator, subsample
from prognos.methods.method import Method

BLOCK = 256
# A linear kernel with a large C can take millions of steps, for no gain.
STEPS_PER_ROW = 20


@dataclass(kw_only=True, eq=False, repr=False)
class SupportVectors(RiskEstimator):
    """The score is the logistic function of the margin: 0.5 on the boundary, and no risk until it is recalibrated."""

    kernel: str = "rbf"
    C: float = 1.0
    gamma: float | str = "scale"
    degree: int = 3
    coef0: float = 0.0
    max_rows: int = 4000
    random_state: int = 0

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        """It takes no weights: a learner that does is trusted to give risks, and is not recalibrated."""
        X, y, weight = subsample(self._begin(X, y), self.max_rows, self.random_state)
        named = {"auto": 1 / X.shape[1], "scale": 1 / X.shape[1] / (X.var() or 1)}
        self.gamma_ = named[self.gamma] if isinstance(self.gamma, str) else self.gamma
        # Not catch_warnings, which threads that fit other folds would undo.
        warnings.filterwarnings("ignore", "Solver terminated early", module="sklearn.svm")
        # One matrix product gives the kernel several times sooner than libsvm's own loops.
        machine = SVC(kernel="precomputed", C=self.C, max_iter=STEPS_PER_ROW * max(len(y), 1000))
        machine.fit(self._kernel(X, X), y, weight)
        self.vectors_, self.dual_, self.intercept_ = X[machine.support_], machine.dual_coef_[0], machine.intercept_
        return self

    def risk(self, X: np.ndarray) -> np.ndarray:
        margins = [self._kernel(X[at : at + BLOCK], self.vectors_) @ self.dual_ for at in range(0, len(X), BLOCK)]
        return expit(np.concatenate(margins) + self.intercept_)

    def _kernel(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        return pairwise_kernels(
            rows, others, self.kernel, filter_params=True, gamma=self.gamma_, degree=self.degree, coef0=self.coef0
        )


METHOD = Method(
    SupportVectors(),
    space={"C": {"low": 0.01, "high": 100.0, "log": True}, "gamma": {"low": 0.0001, "high": 0.1, "log": True}},
    export=None,
)
