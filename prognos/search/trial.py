"""One learner with one set of settings, scored fold by fold."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy.special import expit

from prognos.errors import FATAL, describe
from prognos.search.cache import Cache
from prognos.search.folds import Chain, Fitted, Folds
from prognos.search.plan import Learner
from prognos.stats.calibration import recalibration
from prognos.stats.metrics import log_loss

State = Literal["running", "complete", "pruned", "failed"]
_ADD_IMPUTER = "It was given missing values: add mean_impute to the protocol's 'prepare'."


@dataclass(frozen=True)
class TrialRecord:
    number: int
    learner: str
    settings: Mapping[str, Any]
    origin: Literal["portfolio", "sampler"]
    state: State
    folds: int
    log_loss: float | None
    """Out of fold, for a complete trial."""
    seconds: float
    error: str = ""


class Trial:
    def __init__(self, learner: Learner, settings: Mapping[str, Any], folds: Folds, cache: Cache) -> None:
        self.learner, self.settings, self._folds, self._cache = learner, settings, folds, cache
        self.state: State = "running"
        self.error, self.seconds = "", 0.0
        self.chains: dict[int, Chain] = {}
        self.log_odds = np.full(len(folds.fold), np.nan)

    def fit(self, fold: int) -> None:
        key = self.learner.name, sorted(self.settings.items()), fold
        try:
            if not (found := self._cache.get(*key)):
                self._cache.put(found := self._fit(fold), *key)
            steps = self._folds.prepared(fold, self.learner.prepare).steps
        except FATAL:
            raise
        except Exception as error:  # noqa: BLE001  A learner may fail in any way. It is reported, and the rest go on.
            self.state, self.error = "failed", describe(error)
            if self._folds.lacks_imputer(self.learner, fold):
                self.error = f"{self.error.rstrip('.')}. {_ADD_IMPUTER}"
        else:
            estimator, at_real_prevalence, self.log_odds[self._folds.fold == fold], seconds = found
            self.chains[fold] = Chain(steps, Fitted(self.learner.step, estimator), at_real_prevalence)
            self.seconds += seconds

    def _fit(self, fold: int) -> tuple[Any, bool, np.ndarray, float]:
        """Without the fitted preparation, which trials share."""
        started = time.perf_counter()
        chain = self._folds.fit(self.learner, self.settings, fold)
        held_out = self._folds.prepared(fold, self.learner.prepare).held_out
        assert held_out is not None
        log_odds = chain.log_odds_of_prepared(held_out.X)
        if not np.isfinite(log_odds).all():
            raise ValueError("its risks are not numbers")
        return chain.learner.estimator, chain.at_real_prevalence, log_odds, time.perf_counter() - started

    def line(self, rows: np.ndarray | slice = slice(None)) -> tuple[float, float]:
        """The intercept and slope that bring a resampled or unweighted learner back to the real prevalence."""
        if all(chain.at_real_prevalence for chain in self.chains.values()):
            return 0.0, 1.0
        label, weight = self._folds.label, self._folds.weight
        return recalibration(label[rows], self.log_odds[rows], weight[rows])

    def loss(self, up_to_fold: int) -> float:
        label, weight = self._folds.label, self._folds.weight
        rows = self._folds.fold <= up_to_fold
        intercept, slope = self.line(rows)
        return float(log_loss(label[rows], expit(intercept + slope * self.log_odds[rows]), weight[rows]))

    def record(self, number: int, origin: Literal["portfolio", "sampler"]) -> TrialRecord:
        loss = self.loss(self._folds.numbers[-1]) if self.state == "complete" else None
        return TrialRecord(
            number,
            self.learner.name,
            self.settings,
            origin,
            self.state,
            len(self.chains),
            loss,
            self.seconds,
            self.error,
        )
