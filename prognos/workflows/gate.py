"""The two passes of the gate: over the patient table, then over the columns that the cohort adds."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from prognos.checks.coverage import hard_limits, in_force
from prognos.checks.drafting import columns_used
from prognos.checks.gate import validate
from prognos.checks.impossible import Mended, line_to_add, mend
from prognos.checks.suite import EXISTS, NOT_NULL, Expectation, Suite, inherit, load_suite
from prognos.checks.validation import FailedValidationError, Validation
from prognos.cohort.build import Cohort, build_cohort
from prognos.cohort.flow import Flow, FlowStep
from prognos.config.study import Study
from prognos.config.workspace import Project
from prognos.tables.table import Table, require_columns


@dataclass(frozen=True)
class Gated:
    suite: Suite
    patients: Table
    flow: Flow
    applied: tuple[Expectation, ...]
    waiting: tuple[Expectation, ...]
    """Rules on columns that do not exist yet."""
    validation: Validation


def gate_patients(project: Project, patients: Table) -> Gated:
    """The table is gated whole, before eligibility can hide a bad row."""
    study, suite, frame = project.study, load_suite(project.suite_file), patients.frame
    now, waiting = list[Expectation](), list[Expectation]()
    expected = {name for each in suite.expectations if each.type == EXISTS for name in each.columns} & {
        *study.predictors
    }
    for each in in_force(suite, study):
        (waiting if any(_comes_later(name, frame, expected, study) for name in each.columns) else now).append(each)
    now += hard_limits(suite, now, frame, columns_used(study), study)
    mended, validation = _judge(project, patients.origin, frame, now, Validation(()))
    flow = mended.after_leaving_out((FlowStep(f"rows in {patients.origin}", 0, len(frame)),))
    patients = replace(patients, frame=mended.frame)
    return Gated(suite, patients, mended.after_making_missing(flow), tuple(now), tuple(waiting), validation)


def gate_cohort(project: Project, gated: Gated) -> tuple[Cohort, tuple[Expectation, ...], Validation]:
    """Builds the cohort, and returns it with every rule that it has passed."""
    study, patients = project.study, gated.patients
    cohort = build_cohort(project, patients, gated.flow)
    rules = inherit(gated.waiting, cohort.features)
    added = [*study.derive, *(feature.name for feature in cohort.features if feature.keeps_unit)]
    rules += hard_limits(gated.suite, [*gated.applied, *rules], cohort.frame, added, study)
    if isinstance(study.impossible, dict):
        require_columns(
            [*patients.frame, *cohort.frame], study.impossible, f"{project.study_file}, impossible: the data"
        )
    mended, validation = _judge(project, "The cohort", cohort.frame, rules, gated.validation)
    if mended.left_out:
        # Folds, weights and counts must be those of the patients who remain.
        kept = patients.frame.drop(index=cohort.frame.index.difference(mended.frame.index))
        cohort = build_cohort(project, replace(patients, frame=kept), mended.after_leaving_out(gated.flow))
        mended = mend(cohort.frame, rules, study)
    return _with_missing(cohort, mended), (*gated.applied, *rules), validation


def _comes_later(name: str, frame: pd.DataFrame, expected: Collection[str], study: Study) -> bool:
    """`expected` names the predictors that the patient table should hold."""
    has_lines = any(table.time for table in study.tables.values())
    return name not in frame and (name in study.derive or (has_lines and name not in expected))


def _judge(
    project: Project, origin: str, frame: pd.DataFrame, rules: Sequence[Expectation], earlier: Validation
) -> tuple[Mended, Validation]:
    mended = mend(frame, rules, project.study)
    # A value that the study made missing was not missing in the data.
    as_given = [
        each for each in rules if each.type == NOT_NULL and not mended.made_missing.keys().isdisjoint(each.columns)
    ]
    others = [each for each in rules if each not in as_given]
    validation = earlier + mended.validation + validate(mended.frame, others, project.suite_file)
    validation += validate(frame, as_given, project.suite_file)
    if validation.failures:
        remedy = f"Correct the data, or the rules in {project.suite_file}."
        if line := line_to_add(mended.frame, rules, project.study):
            remedy += (
                f" Or put this line in {project.study_file}, in place of any other `impossible`:\n  {line}\n"
                "`missing` treats an impossible value as missing, and `leave_out` leaves its row out. A code for "
                "unknown, such as -99, belongs under the table's own `missing` instead: the model then knows it too."
            )
        raise FailedValidationError(validation, origin, remedy)
    return mended, validation


def _with_missing(cohort: Cohort, mended: Mended) -> Cohort:
    flow = mended.after_making_missing(cohort.flow)
    outcomes = {
        name: replace(at_risk, flow=(*flow, *at_risk.flow[len(cohort.flow) :]))
        for name, at_risk in cohort.outcomes.items()
    }
    return replace(cohort, frame=mended.frame, flow=flow, outcomes=outcomes)
