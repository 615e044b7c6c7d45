"""Patients with known outcomes whom a version never saw, read from a table or through a study that maps one."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from prognos.checks.validation import Check, Validation
from prognos.cohort.build import AtRisk, Cohort, build_cohort
from prognos.cohort.eligibility import Reasons, sift
from prognos.cohort.flow import Flow
from prognos.cohort.sample import Sample
from prognos.cohort.weights import weigh_rows
from prognos.config.expression import sources_of
from prognos.config.source import Source
from prognos.config.study import ColumnSpec, Study
from prognos.config.workspace import Workspace
from prognos.errors import InputError, suggest
from prognos.evaluation.drift import Drift, compare
from prognos.model.contract import Finding
from prognos.model.risk_model import RiskModel
from prognos.tables.arrays import kind_of
from prognos.tables.table import Table
from prognos.tracking.logged_study import logged_study
from prognos.tracking.registry import Registry, Version
from prognos.workflows.external_study import through_mapping, through_own_study
from prognos.workflows.known_patients import known_patients

TRAINED_ON = "the model was trained on them"
_LOOK_ALIKE = (
    "If these are another hospital's patients, whose ids only look alike, declare that source: --source NAME for "
    "`evaluate`, `recalibrate` and `monitor`, or `source:` in a study file that maps them."
)


@dataclass(frozen=True)
class External:
    """`sample`, `risk`, `inputs` and `ids` have one row for each patient who remains, in the same order."""

    model: RiskModel
    study: Study
    cohort: Cohort
    sample: Sample
    risk: np.ndarray
    inputs: pd.DataFrame
    """Under the model's own names. An absent predictor is missing throughout."""
    ids: pd.Series
    """As an evidence file holds them: the id, or else a hash of the row."""
    source: str
    flow: Flow
    validation: Validation
    """The contract's rules, on everyone at risk."""
    unchecked: str | None
    """Why training patients could not be looked for, if they could not."""

    @property
    def notes(self) -> tuple[str, ...]:
        return self.cohort.notes

    @property
    def score(self) -> pd.Series | None:
        """The existing score that the study names as its comparator."""
        return self.column(self.study.comparator) if self.study.comparator else None

    @cached_property
    def drift(self) -> Drift | None:
        return compare(self.model, [self.inputs]) if self.model.reference else None

    def column(self, name: str) -> pd.Series:
        """Any of the cohort's columns, for the sample's rows."""
        return self.cohort.column(self.model.question.outcome, name)


def external_patients(
    workspace: Workspace, registry: Registry, version: Version, source: Source, source_name: str | None = None
) -> External:
    """`source_name` says whose patients they are. A table is otherwise taken to come from the model's own source."""
    model, home = registry.load(version), logged_study(registry.store, version)
    outcome, file = model.question.outcome, workspace.root / str(source.file)
    if source.is_study:
        if source.model_fields_set != {"file"}:
            raise InputError(f"--read is for a table. In {file}, put those keys under 'tables'.")
        project, table = through_mapping(home, model, file, source_name)
    else:
        project, table = through_own_study(home, model, source.model_copy(update={"file": str(file)}), source_name)
    study, cohort = project.study, _with_inputs(build_cohort(project, table), project.study, model, file)
    model, at_risk = _allowing_for(model, len(study.absent)), cohort.outcomes[outcome]
    frame = cohort.rows(outcome)
    risk, findings = model.assess({name: frame[name] for name in model.inputs})
    ids = (frame[study.id] if study.id else pd.Series(cohort.patient[at_risk.rows], frame.index)).astype("str")

    known = known_patients(registry.store, version, model.question.source)
    unchecked = _why_unchecked(known, version, model, study)
    leaves = (
        {} if known is None else {TRAINED_ON: ids.isin(known["patient"][known["source"] == project.name]).to_numpy()}
    )
    kept, flow = sift(at_risk.flow, leaves | _refusals(findings, frame, table, study, model), len(frame))
    if not len(kept):
        losses = "".join(f"\n  - {step.reason}: {step.removed:,}" for step in flow if step.removed)
        raise InputError(
            f"No patient of {file} is left to test {version} on.{losses}\nGive new patients whom the model is for. "
            + _LOOK_ALIKE
        )
    notes = (*cohort.notes, *filter(None, [unchecked]))
    if study.id and not (source_name or source.is_study) and np.any(leaves.get(TRAINED_ON)):
        notes += (f"Rows with a training patient's id are left out. {_LOOK_ALIKE}",)
    cohort = replace(cohort, outcomes={outcome: _remaining(study, cohort, at_risk, kept, flow)}, notes=notes)
    inputs, checks = frame[model.inputs].iloc[kept], _checks(model, findings, len(frame))
    sample = cohort.sample(outcome)
    return External(
        model, study, cohort, sample, risk[kept], inputs, ids.iloc[kept], project.name, flow, checks, unchecked
    )


def _allowing_for(model: RiskModel, absent: int) -> RiskModel:
    """How it does without the absent predictors is what is being measured, so they are not held against a patient."""
    if (most := model.contract.most_unknown) is None:
        return model
    return replace(model, contract=model.contract.model_copy(update={"most_unknown": most + absent}))


def _with_inputs(cohort: Cohort, study: Study, model: RiskModel, file: Path) -> Cohort:
    """The cohort with the model's inputs as its predictors, in the model's words."""
    present = [name for name in model.inputs if name not in study.absent]
    if lacking := [name for name in present if name not in cohort.frame]:
        raise InputError(
            f"{file} gives no column '{lacking[0]}', which the model needs. {suggest(lacking[0], cohort.frame.columns)}"
            " Make it under 'derive', or list it under 'absent'."
        )
    frame = cohort.frame.assign(**dict.fromkeys(study.absent, np.nan))
    for field in model.contract.fields:
        if field.name in present and field.kind == kind_of(frame[field.name]) == "text":
            frame[field.name] = pd.Series(field.read(frame[field.name])[0], frame.index, dtype="str")
    labels = {f.name: ColumnSpec(label=f.label, unit=f.unit or None, values=f.meanings) for f in model.contract.fields}
    notes = [f"'{name}' is declared absent, so every risk is estimated without it." for name in study.absent]
    return replace(
        cohort, frame=frame, predictors=tuple(present), columns=cohort.columns | labels, notes=(*cohort.notes, *notes)
    )


def _why_unchecked(known: pd.DataFrame | None, version: Version, model: RiskModel, study: Study) -> str | None:
    if known is None:
        cause = f"the evidence file of {version} is not on this machine"
    elif (known["source"] == study.source).any() and bool(model.question.id_column) != bool(study.id):
        cause = f"these data have no id, such as '{model.question.id_column}'"
        cause = cause if model.question.id_column else "the training data had no id"
    else:
        return None
    return f"Training patients could not be looked for: {cause}. If any are among these, the figures flatter the model."


def _refusals(findings: list[Finding], frame: pd.DataFrame, table: Table, study: Study, model: RiskModel) -> Reasons:
    read = sources_of(study.derive, set(model.inputs) - set(study.absent))
    bounds = {field.name: field.bound_values for field in model.contract.fields}
    reasons = {
        f"refused: {name} cannot be read": frame.index.isin(rows) & ~frame[name].isin(bounds.get(name, [])).to_numpy()
        for name, rows in table.unreadable.items()
        if name in read
    }
    for finding in findings:
        if finding.refuses:
            reasons.setdefault(f"refused: {finding.message}", np.zeros(len(frame), dtype=bool))[finding.rows] = True
    return reasons


def _remaining(study: Study, cohort: Cohort, at_risk: AtRisk, kept: np.ndarray, flow: Flow) -> AtRisk:
    rows, time, status = at_risk.rows[kept], at_risk.time[kept], at_risk.status[kept]
    weights = weigh_rows(study, cohort.frame, cohort.predictors, rows, time, status, "among these patients")
    return AtRisk(rows, time, status, weights.values, weights.depends_on, flow, at_risk.prevalent)


def _checks(model: RiskModel, findings: list[Finding], rows: int) -> Validation:
    checks = {rule.text: Check(rule.text, True, rule.critical) for rule in model.contract.rules}
    for each in findings:
        checks[each.message] = Check(each.message, False, each.refuses, f"{len(each.rows):,} of {rows:,} rows fail")
    return Validation(tuple(checks.values()))
