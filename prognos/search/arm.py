"""Fits arms, and chooses among them without any test patient."""

import time
import warnings
from collections.abc import Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.linalg import LinAlgWarning
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import has_fit_parameter
from threadpoolctl import threadpool_limits

from prognos.cohort.sample import Sample
from prognos.errors import FATAL, InputError, describe
from prognos.search.effort import Effort
from prognos.search.ensemble import Ensemble, bag_further, combine
from prognos.search.folds import Folds
from prognos.search.plan import CONSTANT, LOGISTIC, Arm
from prognos.search.trial import TrialRecord
from prognos.search.tuning import Tuner
from prognos.stats.metrics import patient_log_loss

# Of a time budget. Where some folds are not scored, fitting the winners on those buys more than further trials.
SEARCH_SHARE = {False: 0.85, True: 0.45}


@dataclass(frozen=True)
class OutOfFold:
    patient: np.ndarray
    label: np.ndarray
    weight: np.ndarray
    risk: np.ndarray
    optimism: float = 0
    """How far its loss is flattered, because learners stopped on the folds that score them."""

    @property
    def losses(self) -> np.ndarray:
        return patient_log_loss(self.label, self.risk)

    @property
    def loss(self) -> float:
        return float(np.average(self.losses, weights=self.weight)) + self.optimism


@dataclass(frozen=True)
class ArmFit:
    name: str
    can_be_saved: bool
    predictors: tuple[str, ...]
    """Its predictor set. Empty for all."""
    trials: tuple[TrialRecord, ...]
    seconds: float
    error: str = ""
    out_of_fold: OutOfFold | None = None
    """None after an error."""
    ensemble: Ensemble | None = None
    selected: tuple[str, ...] = ()
    """The encoded columns that reach its first member's learner."""
    importances: dict[str, float] = field(default_factory=dict)
    """Of its settings, by Optuna."""


def fit_arms(sample: Sample, arms: Sequence[Arm], seed: int, effort: Effort) -> list[ArmFit]:
    """A pure function of its arguments. The arms share their predictors, inner folds and any common preparation."""
    with threadpool_limits(1), ThreadPoolExecutor(effort.threads) as pool, warnings.catch_warnings():
        # A trial that converges badly shows it in its score.
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.simplefilter("ignore", LinAlgWarning)
        folds = Folds(sample, arms[0].predictors, arms[0].search, seed)
        return [_fit_arm(arm, folds, effort, pool, is_last=arm is arms[-1]) for arm in arms]


def _fit_arm(arm: Arm, folds: Folds, effort: Effort, pool: Executor, is_last: bool) -> ArmFit:
    started, finishing = time.perf_counter(), effort.part(0.9)
    tuner = Tuner(arm, folds, effort.part(SEARCH_SHARE[bool(folds.spare)]), pool)
    tuner.run()
    if is_last:
        folds.release()

    def fit(**found: Any) -> ArmFit:
        # After a resume, the trials took longer than this call.
        seconds = max(time.perf_counter() - started, sum(trial.seconds for trial in tuner.records))
        return ArmFit(arm.name, arm.can_be_saved, arm.predictors, tuple(tuner.records), seconds, **found)

    if not tuner.complete:
        return fit(error=tuner.records[0].error)
    try:
        ensemble, risk = combine(tuner.complete, folds, arm.search.ensemble_rounds)
        ensemble = bag_further(ensemble, folds, finishing, pool)
    except FATAL:
        raise
    except Exception as error:  # noqa: BLE001  The last fit, on everyone, may fail as any trial may.
        return fit(error=describe(error))
    return fit(
        out_of_fold=OutOfFold(folds.patient, folds.label, folds.weight, risk, _optimism(ensemble, folds)),
        ensemble=ensemble,
        selected=ensemble.members[0].chains[0].names(folds.encoder.labels),
        importances=tuner.importances(),
    )


def _optimism(ensemble: Ensemble, folds: Folds) -> float:
    """Each fold's stopping point is a parameter fitted to that fold, which gains half a unit of log-likelihood."""
    stopped = (each for each in ensemble.members if has_fit_parameter(each.chains[0].learner.estimator, "validation"))
    return sum(each.share for each in stopped) * len(folds.numbers) / (2 * len(folds.label))


def choose(fits: Sequence[ArmFit]) -> ArmFit:
    """The lowest out-of-fold log loss among arms that can be saved; a tie goes to the simpler baseline."""
    scored = {fit.name: (fit, fit.out_of_fold) for fit in fits if fit.out_of_fold and fit.can_be_saved}
    if not scored:
        raise InputError(f"No model could be fitted: {fits[0].error}")
    best, best_scores = min(scored.values(), key=lambda pair: pair[1].loss)
    for name in CONSTANT, LOGISTIC:
        if name in scored and _ties(scored[name][1], best_scores):
            return scored[name][0]
    return best


def _ties(simple: OutOfFold, best: OutOfFold) -> bool:
    """Whether the simple arm is within one standard error, by patient, of the paired difference."""
    difference = simple.losses - best.losses
    mean = np.average(difference, weights=best.weight)
    by_patient = np.bincount(np.unique(best.patient, return_inverse=True)[1], best.weight * (difference - mean))
    return bool(simple.loss - best.loss <= np.linalg.norm(by_patient) / best.weight.sum())
