"""Censoring weights for a set of patients, conditioned on whatever foretells who is lost."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from prognos.config.study import Study
from prognos.errors import InputError
from prognos.stats.censoring import MIN_FOLLOWED, Status, Weights, censoring_weights
from prognos.stats.cox import RiskSets
from prognos.tables.arrays import kind_of, to_array

ALPHA = 0.01
# A patient stands in for at most this many others, so that no one patient decides a fit.
MAX_WEIGHT = 50
_MIN_CENSORED, _CENSORED_PER_TERM, _MAX_TERMS, _MAX_LEVELS = 20, 10, 60, 10
_FITTED_ROWS = 30_000
_PENALTY = 5.0


def weigh(time: np.ndarray, status: np.ndarray, covariates: pd.DataFrame, always: bool) -> Weights:
    """Reverse Kaplan-Meier, or a Cox model of censoring if the covariates foretell it or `always` is set."""
    marginal, censored = censoring_weights(time, status), status == Status.CENSORED
    if censored.sum() < _MIN_CENSORED or covariates.empty:
        return marginal
    # Rows are in the order of their patients' hashes, so evenly spaced ones are a fair sample.
    rows = np.arange(0, len(time), -(-len(time) // _FITTED_ROWS))
    if censored[rows].sum() < _MIN_CENSORED:
        rows = np.arange(len(time))
    sets = RiskSets(time[rows], censored[rows])
    names = _foretelling(sets, covariates.iloc[rows], always)
    if not names:
        return marginal
    X = np.hstack([_terms(covariates[name]) for name in names])
    relative = np.exp(X @ sets.fit(X[rows], _PENALTY))
    weight = np.exp(np.minimum(RiskSets(time, censored).hazard_before(relative), np.log(MAX_WEIGHT)))
    return Weights(np.where(censored, 0.0, weight), marginal.followed, tuple(names))


def weigh_rows(
    study: Study,
    frame: pd.DataFrame,
    predictors: Sequence[str],
    rows: np.ndarray,
    time: np.ndarray,
    status: np.ndarray,
    where: str,
) -> Weights:
    """On the columns that the study names, or else on the predictors."""
    named = study.follow_up.censoring_depends_on if study.follow_up else ()
    covariates = frame[list(predictors if named is None else named) if (status == Status.CENSORED).any() else []]
    if len(rows) < len(frame):
        covariates = covariates.iloc[rows]
    return require_followed(weigh(time, status, covariates, always=named is not None), where)


def require_followed(weights: Weights, where: str) -> Weights:
    if weights.followed < MIN_FOLLOWED:
        raise InputError(
            f"The chance of being followed to the horizon {where} is {weights.followed:.1%}, and weights need "
            f"{MIN_FOLLOWED:.0%}. That takes longer follow-up, or a study with a shorter follow_up.horizon."
        )
    return weights


def _foretelling(sets: RiskSets, covariates: pd.DataFrame, always: bool) -> list[str]:
    """The covariates to condition on, by score tests: none unless one alone, or all in sum, foretell censoring."""
    tests = {}
    for name in covariates:
        X = _terms(covariates[name])
        if X.shape[1]:
            score, information = sets.score_and_information(X, np.zeros(X.shape[1]))
            tests[name] = float(score @ np.linalg.solve(information + 1e-6 * np.eye(len(score)), score)), len(score)
    if always or not tests:
        return list(tests)
    p = {name: chdtrc(terms, statistic) for name, (statistic, terms) in tests.items()}
    statistic, terms = np.sum(list(tests.values()), axis=0)
    if min(min(p.values()) * len(p), chdtrc(terms, statistic)) > ALPHA:
        return []
    ranked = sorted((name for name in p if p[name] < 0.2), key=lambda name: (p[name], -tests[name][0]))
    room = min(_MAX_TERMS, sets.failed.sum() // _CENSORED_PER_TERM)
    return ranked[: max(1, int((np.cumsum([tests[name][1] for name in ranked]) <= room).sum()))]


def _terms(column: pd.Series) -> np.ndarray:
    """A measurement, its size and whether it is missing; or a category's common levels. Each is standardised."""
    if kind_of(column) == "text":
        terms = [(column == level).to_numpy(float) for level in column.value_counts().index[:_MAX_LEVELS]][1:]
    elif column.notna().any():
        values = to_array(column)
        clipped = np.clip(values, *np.nanquantile(values, [0.005, 0.995]))
        centred = np.nan_to_num(clipped - np.nanmean(clipped))
        terms = [centred, np.abs(centred)] if column.nunique() > 2 else [centred]
    else:
        terms = []
    X = np.array([*terms, column.isna()], dtype=float).T
    X = X[:, X.std(axis=0) > 1e-9]
    return (X - X.mean(axis=0)) / X.std(axis=0)
