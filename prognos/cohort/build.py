"""From a study's tables to its cohort."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
import pandas as pd

from prognos.cohort.eligibility import observation, sift, unmet
from prognos.cohort.feature import Feature
from prognos.cohort.flow import Flow, FlowStep
from prognos.cohort.folds import id_keys, row_keys
from prognos.cohort.index import index_column, place_index
from prognos.cohort.lines import Lines
from prognos.cohort.outcomes import Course, Follower
from prognos.cohort.patients import read_patients, without_bounded_outcomes
from prognos.cohort.predictors import earlier_events, history_summaries, with_columns, with_derived
from prognos.cohort.rivals import require_rivals_settled
from prognos.cohort.sample import Followed, Sample
from prognos.cohort.store import Store, open_store
from prognos.cohort.weights import weigh_rows
from prognos.config.expression import columns_in, sources_of
from prognos.config.study import ColumnSpec, Study
from prognos.config.workspace import Project
from prognos.errors import InputError, suggest
from prognos.stats.censoring import Status
from prognos.tables.table import Table, require_columns

__all__ = ["AtRisk", "Cohort", "build_cohort", "read_patients"]

_Rows = TypeVar("_Rows", pd.DataFrame, pd.Series)


@dataclass(frozen=True)
class AtRisk:
    """The part of a cohort that could still have one outcome."""

    rows: np.ndarray
    time: np.ndarray
    status: np.ndarray
    weight: np.ndarray
    censoring_depends_on: tuple[str, ...]
    flow: Flow
    prevalent: str | None
    """The column that is 1 for a patient who had the outcome before the index."""

    def count(self, status: Status) -> int:
        return int((self.status == status).sum())


@dataclass(frozen=True)
class Cohort:
    frame: pd.DataFrame
    """The eligible rows with their history summaries, in an order that owes nothing to the file's."""
    patient: np.ndarray
    predictors: tuple[str, ...]
    features: tuple[Feature, ...]
    outcomes: dict[str, AtRisk]
    flow: Flow
    notes: tuple[str, ...]
    columns: dict[str, ColumnSpec]
    """Labels and units: the file's, then those made for summaries, then the study's."""
    bounds: Mapping[str, Mapping[str, int]]
    """How often each column of the patient table holds each bound, such as `<5`."""

    @cached_property
    def predictor_frame(self) -> pd.DataFrame:
        """Selecting columns can copy them, so all outcomes share one selection."""
        return self.frame[list(self.predictors)]

    def sample(self, outcome: str) -> Sample:
        at_risk, predictors = self.outcomes[outcome], self._at_risk(outcome, self.predictor_frame)
        label = (at_risk.status == Status.EVENT).astype(np.int8)
        followed = None
        if at_risk.count(Status.CENSORED):
            covariates = self.frame[list(at_risk.censoring_depends_on)].iloc[at_risk.rows]
            followed = Followed(at_risk.time, at_risk.status, covariates)
        had_any = np.zeros(len(self.frame), dtype=bool)
        for each in self.outcomes.values():
            had_any[each.rows[each.status == Status.EVENT]] = True
        return Sample(predictors, self.patient[at_risk.rows], label, at_risk.weight, followed, had_any[at_risk.rows])

    def column(self, outcome: str, name: str) -> pd.Series:
        """Any of the frame's columns, for the rows of the outcome's sample."""
        return self._at_risk(outcome, self.frame[name])

    def rows(self, outcome: str) -> pd.DataFrame:
        """All of the frame's columns, for the rows of the outcome's sample."""
        return self._at_risk(outcome, self.frame)

    def _at_risk(self, outcome: str, frame: _Rows) -> _Rows:
        """With no copy where everyone is at risk."""
        rows = self.outcomes[outcome].rows
        return frame.iloc[rows] if len(rows) < len(frame) else frame

    def predictors_named(self, names: Iterable[str]) -> tuple[str, ...]:
        """The predictors that a set names, by themselves or through their history entry."""
        entries = {feature.name: feature.entry for feature in self.features if feature.entry}
        known, names = [*self.predictors, *entries.values()], set(names)
        if unknown := sorted(names.difference(known)):
            raise InputError(f"predictor_sets: '{unknown[0]}' is not a predictor. {suggest(unknown[0], known)}")
        return tuple(name for name in self.predictors if name in names or entries.get(name) in names)

    def digest(self, outcome: str) -> str:
        """A SHA-256 of all that the outcome's model learns from."""
        sample = self.sample(outcome)
        rows = pd.util.hash_pandas_object(sample.predictors, index=False).to_numpy()
        return hashlib.sha256(
            b"".join(a.tobytes() for a in (rows, sample.patient, sample.label, sample.weight))
        ).hexdigest()


def build_cohort(project: Project, patients: Table, flow: Flow = ()) -> Cohort:
    """`flow` holds the steps that the table has already been through."""
    study, patients = project.study, without_bounded_outcomes(project.study, patients)
    flow = flow or (FlowStep(f"rows in {patients.origin}", 0, len(patients.frame)),)
    table = with_derived(patients.frame, study.derive)
    require_columns(table.columns, filter(None, [study.id, study.index.column]), patients.origin)
    row = row_keys(patients.frame)
    patient = id_keys(table[study.id]) if study.id else row

    with open_store(project, table) as store:
        _require_codes(store)
        # Conditions on the table's own columns come first, so that only eligible patients' lines are summarised.
        early = [text for text in study.include if columns_in([text]) <= set(table.columns)]
        clock = place_index(store, table)
        unobserved, until = observation(Lines(store, table.index, clock))
        no_id = {"no patient id": table[study.id].isna().to_numpy()} if study.id else {}
        rows, flow = sift(flow, {**no_id, **unmet(early, table), **unobserved}, len(table))
        _require_rows(rows, flow, patients)
        rows = rows[np.lexsort((row[rows], patient[rows]))]

        lines = Lines(store, table.index[rows], clock.take(rows))
        summaries = history_summaries(lines)
        predictors = tuple(dict.fromkeys([*study.predictors, *(feature.name for feature in summaries)]))
        prevalent, flags = earlier_events(lines, summaries)
        summaries |= flags
        added = [*index_column(store, lines.clock).items(), *((f.name, values) for f, values in summaries.items())]
        frame = with_columns(table.iloc[rows], added)
        require_columns(frame.columns, sorted(sources_of(study.derive, _named_columns(study))), patients.origin)
        frame = with_derived(frame, {name: text for name, text in study.derive.items() if name not in table})

        kept, flow = sift(flow, unmet([text for text in study.include if text not in early], frame), len(frame))
        _require_rows(kept, flow, patients)
        if len(kept) < len(rows):
            frame, rows = frame.iloc[kept], rows[kept]
            lines = Lines(store, frame.index, clock.take(rows))
        labels = _labels(study, patients, summaries)
        follower = Follower(Table(patients.origin, table, columns=labels), frame, lines, until[rows])
        courses = {name: follower.follow(name) for name in study.outcomes}

    if not predictors:
        raise InputError("There is no predictor: no line under 'history' is known by the index. Check 'index'.")
    require_rivals_settled(study, courses)
    outcomes = {
        name: _at_risk(study, name, course, frame, predictors, prevalent.get(name), flow)
        for name, course in courses.items()
    }
    notes = (*patients.notes, *dict.fromkeys(store.notes))
    return Cohort(frame, patient[rows], predictors, tuple(summaries), outcomes, flow, notes, labels, patients.bounds)


def _named_columns(study: Study) -> set[str]:
    censoring = study.follow_up.censoring_depends_on if study.follow_up else None
    named = {*study.predictors, *study.derive, *columns_in(study.include), *study.later_columns, *(censoring or ())}
    return named | set(filter(None, [study.site, study.date, study.comparator, *study.subgroups]))


def _require_codes(store: Store) -> None:
    study = store.study
    if study.index.table:
        store.require(study.index.table, study.index)
    for outcome in study.outcomes.values():
        if outcome.table:
            store.require(outcome.table, outcome.codes)


def _require_rows(rows: np.ndarray, flow: Flow, patients: Table) -> None:
    if not len(rows):
        raise InputError(f"No row of {patients.origin} is eligible{_losses(flow)}. Check the table and the study.")


def _losses(flow: Flow) -> str:
    return "".join(f"; {step.reason}: {step.removed:,}" for step in flow if step.removed)


def _labels(study: Study, patients: Table, features: Iterable[Feature]) -> dict[str, ColumnSpec]:
    labels = {**patients.columns, **{feature.name: feature.describe() for feature in features}}
    for name, stated in study.columns.items():
        labels[name] = labels.get(name, stated).model_copy(update=stated.model_dump(exclude_unset=True))
    return labels


def _at_risk(
    study: Study,
    name: str,
    course: Course,
    frame: pd.DataFrame,
    predictors: tuple[str, ...],
    prevalent: str | None,
    flow: Flow,
) -> AtRisk:
    leaves = dict(course.leaves)
    if prevalent:
        contact = study.outcomes[name].loss_of_contact
        reason = f"no line in the last {contact.silent_days:g} days" if contact else "had the outcome before the index"
        leaves = {reason: leaves.pop(reason, False) | (frame[prevalent].to_numpy() != 0), **leaves}
    rows, flow = sift(flow, leaves, len(frame))
    if not len(rows):
        raise InputError(f"outcomes.{name}: no patient is at risk with a known outcome{_losses(flow)}.")
    time, status = course.time[rows], course.status[rows]
    weights = weigh_rows(study, frame, predictors, rows, time, status, f"for outcomes.{name}")
    return AtRisk(rows, time, status, weights.values, weights.depends_on, flow, prevalent)
