"""What is to be fitted for one outcome. Whatever is wrong with it shows now, and not after a search."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from prognos.cohort.build import Cohort
from prognos.cohort.sample import Sample
from prognos.errors import InputError
from prognos.evaluation.comparator import score_risks
from prognos.evaluation.splits import Scheme, plan_splits
from prognos.evaluation.units import Unit, plan_units
from prognos.search.plan import Arm
from prognos.workflows.job import Job

MIN_PER_CLASS = 10


@dataclass(frozen=True)
class Plan:
    outcome: str
    sample: Sample
    arms: tuple[Arm, ...]
    scheme: Scheme
    score: np.ndarray | None
    """The risks of the study's comparator."""
    units: list[Unit]


def plan_outcome(job: Job, cohort: Cohort, outcome: str, arms: Sequence[Arm]) -> Plan:
    study, sample = job.project.study, cohort.sample(outcome)
    scheme = _splits(job, cohort, outcome, sample)
    score = score_risks(cohort.column(outcome, study.comparator), sample, scheme) if study.comparator else None
    units = plan_units(outcome, sample, arms, scheme, study.seed, job.protocol.evaluation.score_training)
    return Plan(outcome, sample, tuple(arms), scheme, score, units)


def _splits(job: Job, cohort: Cohort, outcome: str, sample: Sample) -> Scheme:
    study, evaluation = job.project.study, job.protocol.evaluation
    _require_both_classes(sample, f"outcomes.{outcome}", "Add patients, or take this outcome out of the study")
    name = {"site": study.site, "date": study.date}.get(evaluation.scheme)
    column = cohort.column(outcome, name) if name else None
    scheme = plan_splits(sample, evaluation, study.seed, column)
    for split in scheme.splits if name else ():
        split.test_sample(sample)  # Refuses too short a follow-up.
        _require_both_classes(split.train_sample(sample), f"{outcome}, outside {split.name}", "Split another way")
    return scheme


def _require_both_classes(sample: Sample, where: str, remedy: str) -> None:
    if min(sample.events, sample.non_events) < MIN_PER_CLASS:
        raise InputError(
            f"{where}: {sample.events} patients had the event and {sample.non_events} are known not to have had it. "
            f"Fitting needs {MIN_PER_CLASS} of each. {remedy}."
        )
