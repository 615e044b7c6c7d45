"""The unit of work: a pure function of patients, arms, a split and a seed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from prognos.cohort.sample import Sample
from prognos.evaluation.splits import Scheme, Split
from prognos.search.arm import ArmFit, fit_arms
from prognos.search.cache import Cache
from prognos.search.effort import Effort, deadline_in
from prognos.search.plan import Arm
from prognos.tables.arrays import to_arrays

SCORED_TRAINING_ROWS = 5000


@dataclass(frozen=True)
class Unit:
    outcome: str
    sample: Sample
    arms: tuple[Arm, ...]
    split: Split | None
    """None for the final fit, on everyone."""
    seed: int
    score_training: bool = False


@dataclass(frozen=True)
class Scored:
    """Some training patients, with the learner's own score."""

    label: np.ndarray
    weight: np.ndarray
    raw: np.ndarray


@dataclass(frozen=True)
class ArmResult:
    split: Split | None
    fit: ArmFit
    test_risk: np.ndarray | None = None
    test_raw: np.ndarray | None = None
    """The learner's own score, before recalibration: what the papers classify at 0.5."""
    training: Scored | None = None


def plan_units(
    outcome: str, sample: Sample, arms: Sequence[Arm], scheme: Scheme, seed: int, score_training: bool = False
) -> list[Unit]:
    """One unit for each split and arm. Arms that begin with the same step go together, and run that step once."""
    groups: dict[object, list[Arm]] = {}
    for arm in arms:
        first_steps = {learner.prepare[:1] for learner in arm.learners}
        shared = first_steps.pop() if len(first_steps) == 1 else ()
        groups.setdefault((arm.predictors, shared or arm.name), []).append(arm)
    return [
        Unit(outcome, sample, tuple(group), split, seed, score_training)
        for group in reversed(groups.values())
        for split in (None, *scheme.splits)
    ]


def run_unit(unit: Unit, seconds: float | None = None, cache: Cache | None = None) -> list[ArmResult]:
    effort = Effort(deadline=deadline_in(seconds), cache=cache or Cache())
    if unit.split is None:
        return [ArmResult(None, fit) for fit in fit_arms(unit.sample, unit.arms, unit.seed, effort)]
    train = unit.split.train_sample(unit.sample)
    fits, test = fit_arms(train, unit.arms, unit.seed, effort), unit.split.test_sample(unit.sample)
    seen = train.take(np.arange(min(len(train), SCORED_TRAINING_ROWS) * unit.score_training))
    seen_columns, test_columns = (to_arrays(part.predictors, part.predictors.columns) for part in (seen, test))

    def scored(fit: ArmFit) -> ArmResult:
        if fit.ensemble is None:
            return ArmResult(unit.split, fit)
        training = Scored(seen.label, seen.weight, fit.ensemble.risk_and_raw(seen_columns)[1]) if len(seen) else None
        risk, raw = fit.ensemble.risk_and_raw(test_columns)
        return ArmResult(unit.split, replace(fit, ensemble=None), risk, raw, training)

    return [scored(fit) for fit in fits]
