"""Watches a released model: whom it is asked about, and how its risks turn out."""

from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from prognos.config.source import Source
from prognos.config.workspace import Workspace
from prognos.errors import InputError, suggest
from prognos.evaluation.drift import ALPHA, Drift, compare
from prognos.evaluation.over_time import Period, over_time
from prognos.tables.arrays import kind_of
from prognos.tracking.logged_study import logged_study
from prognos.tracking.registry import Registry
from prognos.tracking.store import Store
from prognos.workflows.external import External, external_patients
from prognos.workflows.inputs import read_inputs, with_marks
from prognos.workflows.logged_inputs import logged_inputs

DAYS = 30


@dataclass(frozen=True)
class Monitored:
    model: str
    version: int
    source: str
    """Whose drift was measured."""
    drift: Drift
    periods: tuple[Period, ...]
    notes: tuple[str, ...]

    @property
    def alarm(self) -> bool:
        return self.drift.alarm or any(period.alarms for period in self.periods)

    def as_dict(self) -> dict[str, Any]:
        return {"alarm": self.alarm, **asdict(self)}


def monitor(
    workspace: Workspace,
    model: str,
    source: Source | None,
    outcomes: Source | None,
    days: int | None,
    date: str | None,
    source_name: str | None = None,
) -> Monitored:
    """With no `source`, drift is of the log. Where that is empty or another hospital's, it is of `outcomes`."""
    registry, notes = Registry(Store(workspace)), list[str]()
    version = registry.find(model)
    loaded = registry.load(version)
    alpha = ALPHA / 2 if outcomes else ALPHA
    if source:
        source = with_marks(source, logged_study(registry.store, version))
        name, frames = str(source.file), read_inputs(loaded, source)
    else:
        name, log = f"the last {days or DAYS} days of the prediction log", registry.store.local("predictions")
        frames = logged_inputs(log / f"{version.name}.jsonl", loaded.inputs, days or DAYS, notes)
    drift, periods = compare(loaded, frames, alpha), tuple[Period, ...]()
    if not drift.rows and (source or not outcomes):
        remedy = "Name a file of recent patients" + ("." if source else ", or turn the log on in service.yaml.")
        raise InputError(" ".join([f"There are no patients in {name}.", *notes, remedy]))
    if outcomes:
        external = external_patients(workspace, registry, version, outcomes, source_name)
        notes += [f"The outcomes are those of {outcomes.file}.", *external.notes]
        notes += [
            f"Left out of the outcomes, {step.reason}: {step.removed:,}." for step in external.flow if step.removed
        ]
        periods = over_time(external.sample, external.risk, _dates(external, date, notes), alpha)
        if not drift.rows or (not source and external.source != loaded.question.source):
            name, drift = str(outcomes.file), compare(loaded, [external.inputs], alpha)
    return Monitored(version.name, version.number, name, drift, periods, tuple(notes))


def _dates(external: External, date: str | None, notes: list[str]) -> pd.Series | None:
    study, columns = external.study, external.cohort.frame.columns
    if date and date not in columns:
        raise InputError(f"--date: the patients with outcomes have no column '{date}'. {suggest(date, columns)}")
    usual = study.date, study.index.column, "index_date"
    if not (name := date or next((each for each in usual if each and each in columns), None)):
        notes.append("These patients have no date. For figures by period, name its column with --date.")
        return None
    if kind_of(column := external.column(name)) == "text":
        raise InputError(f"'{name}' must hold dates or numbers, and holds text. Name another column with --date.")
    return column
