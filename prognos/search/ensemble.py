"""Combines complete trials into one calibrated model."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import expit

from prognos.config.expression import Columns
from prognos.model.encoder import Encoder
from prognos.search.effort import Effort
from prognos.search.folds import EVERYONE, Chain, Folds
from prognos.search.plan import Learner
from prognos.search.trial import Trial
from prognos.stats.calibration import recalibration

STABLE_ROWS, SELECTIONS, SMALLEST_SHARE = 15_000, 8, 0.03


@dataclass(frozen=True)
class Member:
    share: float
    """Its part of the ensemble."""
    coefficient: float
    """The weight of its log odds, after calibration."""
    learner: Learner
    settings: Mapping[str, Any]
    chains: tuple[Chain, ...]

    @property
    def name(self) -> str:
        return self.learner.name


@dataclass(frozen=True)
class Ensemble:
    encoder: Encoder
    intercept: float
    members: tuple[Member, ...]

    def risk_and_raw(self, columns: Columns) -> np.ndarray:
        """Two rows: the calibrated risk, and the learners' own score before any recalibration."""
        return np.hstack([self._of_matrix(X) if len(X) else np.empty((2, 0)) for X in self.encoder.blocks(columns)])

    def _of_matrix(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scores = [np.mean([chain.log_odds(X) for chain in member.chains], axis=0) for member in self.members]
        coefficients, shares = np.array([(member.coefficient, member.share) for member in self.members]).T
        return expit(self.intercept + coefficients @ scores), expit(shares @ scores)


def greedy_shares(scores: np.ndarray, label: np.ndarray, weight: np.ndarray, rounds: int) -> np.ndarray:
    """Caruana's forward selection with replacement, on log odds; the best round is kept."""
    wrongness = np.clip(np.where(label == 1, -scores, scores), -30, 30).astype(np.float32)
    counts, total, share_of_row = np.zeros(len(scores)), np.zeros(len(label), np.float32), weight / weight.sum()
    best_loss, best = np.inf, counts
    for size in range(1, rounds + 1):
        losses = np.log1p(np.exp((total + wrongness) / np.float32(size))) @ share_of_row
        pick = int(np.argmin(losses))
        counts[pick] += 1
        total += wrongness[pick]
        if losses[pick] < best_loss - 1e-7:
            best_loss, best = losses[pick], counts / size
    return best


def stable_shares(scores: np.ndarray, label: np.ndarray, weight: np.ndarray, rounds: int) -> np.ndarray:
    """On a small cohort one selection follows chance, so several, each on reweighted patients, are averaged."""
    if rounds == 1 or len(scores) == 1 or len(label) > STABLE_ROWS:
        return greedy_shares(scores, label, weight, rounds)
    draws = np.random.default_rng(0).exponential(size=(SELECTIONS, len(label)))
    shares = np.mean([greedy_shares(scores, label, weight * draw, min(rounds, 10)) for draw in draws], axis=0)
    # A sliver of a member costs as much to save and to serve as the whole.
    shares[shares < min(SMALLEST_SHARE, shares.max())] = 0
    return shares / shares.sum()


def combine(trials: Sequence[Trial], folds: Folds, rounds: int) -> tuple[Ensemble, np.ndarray]:
    """The ensemble, and its out-of-fold risks."""
    label, weight = folds.label, folds.weight
    intercepts, slopes = np.array([trial.line() for trial in trials]).T
    scores = intercepts[:, None] + slopes[:, None] * np.array([trial.log_odds for trial in trials])
    shares = stable_shares(scores, label, weight, rounds)
    intercept, slope = recalibration(label, shares @ scores, weight)
    members = tuple(
        Member(
            float(share),
            float(slope * share * own_slope),
            trial.learner,
            trial.settings,
            _final_chains(trial, folds),
        )
        for trial, share, own_slope in zip(trials, shares, slopes, strict=True)
        if share
    )
    ensemble = Ensemble(folds.encoder, float(intercept + slope * shares @ intercepts), members)
    return ensemble, expit(intercept + slope * (shares @ scores))


def _final_chains(trial: Trial, folds: Folds) -> tuple[Chain, ...]:
    # Fitted anew on resampled rows, it would stop on synthetic ones, and its calibration would no longer hold.
    recalibrated = not all(chain.at_real_prevalence for chain in trial.chains.values())
    if trial.learner.step.method.bagged and (folds.bags or recalibrated):
        return tuple(trial.chains[fold] for fold in folds.numbers)
    return (folds.fit(trial.learner, trial.settings, EVERYONE),)


def bag_further(ensemble: Ensemble, folds: Folds, effort: Effort, pool: Executor) -> Ensemble:
    """Spends the rest of a time budget on fitting the bagged members to the folds that were not scored."""
    if not np.isfinite(effort.deadline):
        return ensemble
    bagged = [(place, member) for place, member in enumerate(ensemble.members) if member.learner.step.method.bagged]
    # Each task goes where the most weight rests on the fewest models.
    tasks = sorted(
        (-member.share / (len(member.chains) + turn), place, fold)
        for place, member in bagged
        for turn, fold in enumerate(np.roll(folds.spare, place).astype(int).tolist())
    )

    def fit(task: tuple[float, int, int]) -> Chain | None:
        member = ensemble.members[task[1]]
        return None if effort.spent else folds.fit(member.learner, member.settings, task[2])

    members = list(ensemble.members)
    for (_, place, _), chain in zip(tasks, pool.map(fit, tasks), strict=True):
        if chain:
            members[place] = replace(members[place], chains=(*members[place].chains, chain))
    return replace(ensemble, members=tuple(members))
