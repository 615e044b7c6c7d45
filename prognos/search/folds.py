"""The inner folds of one search, each prepared once for every trial that needs it."""

import inspect
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.utils import get_tags

from prognos.cohort.folds import assign_folds
from prognos.cohort.sample import Sample
from prognos.config.protocol import Search
from prognos.errors import InputError
from prognos.model.encoder import Encoder
from prognos.search.plan import Learner, Step
from prognos.search.thinning import folds_to_score, thin
from prognos.tables.arrays import to_arrays

EVERYONE = -1
_INNER = 1

# A forest can say exactly 0, whose log odds would overrule every other member.
MEMBER_FLOOR = 1e-4


class Rows(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    weight: np.ndarray
    patient: np.ndarray
    any_outcome: np.ndarray

    def take(self, rows: np.ndarray) -> "Rows":
        return Rows(*(part[rows] for part in self))


@dataclass(frozen=True)
class Fitted:
    step: Step
    estimator: Any


@dataclass(frozen=True)
class Prepared:
    train: Rows
    held_out: Rows | None
    steps: tuple[Fitted, ...] = ()
    resampled: bool = False
    shared: dict[Any, Any] = field(default_factory=dict)
    """For a learner's own form of these rows."""


@dataclass(frozen=True)
class Chain:
    """A fitted learner behind its fitted preparation. Samplers are not part of it."""

    steps: tuple[Fitted, ...]
    learner: Fitted
    at_real_prevalence: bool

    def log_odds(self, X: np.ndarray) -> np.ndarray:
        for step in self.steps:
            X = step.estimator.transform(X)
        return self.log_odds_of_prepared(X)

    def names(self, labels: Sequence[str], steps: int | None = None) -> tuple[str, ...]:
        """The columns after so many steps; by default, those that reach the learner."""
        names = np.array(labels, dtype=object)
        for step in self.steps[:steps]:
            if not hasattr(step.estimator, "get_feature_names_out"):
                return ()
            names = step.estimator.get_feature_names_out(names)
        return tuple(map(str, names))

    def log_odds_of_prepared(self, X: np.ndarray) -> np.ndarray:
        return logit(np.clip(self.learner.estimator.predict_proba(X)[:, 1], MEMBER_FLOOR, 1 - MEMBER_FLOOR))


class Folds:
    def __init__(self, sample: Sample, predictors: Sequence[str], search: Search, seed: int) -> None:
        known = sample.take(np.flatnonzero(sample.weight > 0)) if (sample.weight == 0).any() else sample
        # Weights are not extra patients: their scale must not loosen a penalty.
        known, scored_folds = known.with_weights(known.weight / known.weight.mean()), search.scored_folds
        if search.thin:
            known = thin(known, seed)
            scored_folds = scored_folds or folds_to_score(known)
        known, weight = known.with_predictors(predictors), known.weight
        columns = to_arrays(known.predictors, known.predictors.columns)
        self.encoder = Encoder.fit(columns)
        if not self.encoder.labels:
            raise InputError("No predictor varies among the patients with a known outcome.")
        any_outcome = known.label == 1 if known.any_outcome is None else known.any_outcome
        self.rows = Rows(self.encoder.transform(columns), known.label, weight, known.patient, any_outcome)
        self.seed, self._fold = seed, assign_folds(known.patient, known.stratum, search.folds, seed, _INNER)
        self.numbers = np.unique(self._fold).tolist()[:scored_folds]
        self.spare = np.unique(self._fold).tolist()[len(self.numbers) :] if search.scored_folds is None else []
        scored = self._fold <= self.numbers[-1]
        self.bags = search.scored_folds is None or bool(scored.all())
        # The rows that get an out-of-fold risk.
        self.fold, self.label, self.weight, self.patient = (
            each[scored] for each in (self._fold, known.label, weight, known.patient)
        )
        self._prepared: dict[tuple[int, tuple[Step, ...]], Prepared] = {}
        self._locks = {fold: threading.RLock() for fold in (EVERYONE, *self.numbers, *self.spare)}

    def prepared(self, fold: int, steps: tuple[Step, ...]) -> Prepared:
        """Threads may prepare different folds at once."""
        with self._locks[fold]:
            if (fold, steps) not in self._prepared:
                self._prepared[fold, steps] = (
                    self._apply(self.prepared(fold, steps[:-1]), steps[-1]) if steps else self._split(fold)
                )
        return self._prepared[fold, steps]

    def fit(self, learner: Learner, settings: Mapping[str, Any], fold: int) -> Chain:
        data = self.prepared(fold, learner.prepare)
        estimator = learner.step.estimator(self.seed + fold + 1, settings)
        validation = data.held_out and data.held_out[:3]
        offered = {"validation": validation, "shared": data.shared, "resampled": data.resampled}
        extras = _accepted(estimator.fit, sample_weight=data.train.weight, **offered)
        estimator.fit(data.train.X, data.train.y, **extras)
        return Chain(data.steps, Fitted(learner.step, estimator), "sample_weight" in extras and not data.resampled)

    def lacks_imputer(self, learner: Learner, fold: int) -> bool:
        """After a failure: whether the step that failed was given gaps, and does not say that it takes them."""
        done = [at for at in range(len(learner.prepare) + 1) if (fold, learner.prepare[:at]) in self._prepared]
        if not done:
            return False
        failed, data = (*learner.prepare, learner.step)[done[-1]], self._prepared[fold, learner.prepare[: done[-1]]]
        gaps = any(np.any(pd.isna(rows.X)) for rows in (data.train, data.held_out) if rows)
        return gaps and not get_tags(failed.method.estimator).input_tags.allow_nan

    def release(self) -> None:
        """Frees the prepared folds, each several times the size of the rows."""
        self._prepared.clear()

    def _split(self, fold: int) -> Prepared:
        if fold == EVERYONE:
            return Prepared(self.rows, None)
        return Prepared(self.rows.take(self._fold != fold), self.rows.take(self._fold == fold))

    def _apply(self, data: Prepared, step: Step) -> Prepared:
        estimator, train, held_out = step.estimator(self.seed), data.train, data.held_out
        if hasattr(estimator, "fit_resample"):
            extras = _accepted(estimator.fit_resample, any_outcome=train.any_outcome)
            X, y = estimator.fit_resample(train.X, train.y, **extras)
            train = Rows(X, y, np.ones(len(y)), np.arange(len(y)), y == 1)
            return Prepared(train, held_out and _at_prevalence(held_out, y.mean()), data.steps, resampled=True)
        extras = _accepted(estimator.fit, sample_weight=train.weight, groups=train.patient)
        X = estimator.fit_transform(train.X, train.y, **extras)
        held_out = held_out and held_out._replace(X=estimator.transform(held_out.X))
        return Prepared(train._replace(X=X), held_out, (*data.steps, Fitted(step, estimator)), data.resampled)


def _at_prevalence(rows: Rows, prevalence: float) -> Rows:
    """Early stopping must judge a resampled learner at the prevalence that it was taught."""
    own = np.clip(np.average(rows.y, weights=rows.weight), MEMBER_FLOOR, 1 - MEMBER_FLOOR)
    return rows._replace(weight=rows.weight * np.where(rows.y == 1, prevalence / own, (1 - prevalence) / (1 - own)))


def _accepted(method: Any, **arguments: Any) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if name in inspect.signature(method).parameters}
