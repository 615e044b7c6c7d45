"""From a request and its table to a study."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from prognos.checks.leaks import find_leaks, strongest_predictors
from prognos.cohort.build import Cohort, build_cohort
from prognos.cohort.outcomes import recognise_event
from prognos.config.section import parse_document
from prognos.config.source import Source
from prognos.config.study import PATIENTS, Study
from prognos.config.workspace import Project
from prognos.drafting.follow_up import durations, statuses
from prognos.drafting.names import safe_name
from prognos.drafting.request import Request
from prognos.drafting.roles import CATEGORY, Role, assign_roles
from prognos.errors import InputError
from prognos.stats.censoring import Status
from prognos.tables.arrays import kind_of
from prognos.tables.read import read_table
from prognos.tables.table import Table, require_columns


@dataclass(frozen=True)
class Draft:
    request: Request
    table: Table
    roles: dict[str, Role]

    def columns(self, part: str) -> list[str]:
        return [name for name, role in self.roles.items() if role.part == part]

    def document(self, folder: Path) -> dict[str, Any]:
        """The keys of a study that lies in `folder`."""
        request, predictors = self.request, self.columns("predictor")
        if not predictors:
            reasons = "".join(f"\n  {name}: {role.reason or role.part}" for name, role in [*self.roles.items()][:20])
            raise InputError(f"No column of {self.table.origin} is left as a predictor.{reasons}")
        labels = {name: self.table.columns[name] for name in predictors if name in self.table.columns}
        keys = {
            "tables": {PATIENTS: request.source_from(folder)},
            "id": next(iter(self.columns("id")), None),
            "index": request.index and {"column": request.index},
            "follow_up": _follow_up(request, self.table.frame),
            "outcomes": _outcomes(request, self.table),
            "predictors": predictors,
            "known_at_index": request.known_at_index,
            "columns": {name: spec.model_dump(exclude_defaults=True) for name, spec in labels.items()},
        }
        return {key: value for key, value in keys.items() if value}

    def study(self) -> Study:
        return parse_document(Study, self.document(Path()), "The drafted study")


def draft_study(request: Request) -> Draft:
    table = read_table(request.source, Path(), text=[request.id] if request.id else [])
    draft = Draft(request, table, assign_roles(table.frame, _given_roles(request, table)))
    source = request.source.model_dump(exclude_unset=True) | dict(table.decided)
    codes = {name: "text" for name, role in draft.roles.items() if role == CATEGORY}
    if types := codes | source.get("types", {}):
        source["types"] = types
    request = replace(request, source=Source.model_validate(source))
    # Now that ids and codes are known, they are read as written.
    if any(kind_of(table.frame[name]) != "text" for name in (*codes, *draft.columns("id"))):
        table = read_table(request.source, Path(), text=draft.columns("id"))
    return replace(draft, request=request, table=table)


def without_leaks(draft: Draft) -> tuple[Draft, Cohort]:
    """Of columns that leak together, all go: the data cannot say which of them came later."""
    while True:
        study = draft.study()
        cohort = build_cohort(Project(draft.request.project, study, Path("study.yaml"), Path()), draft.table)
        suspects = {
            name: Role("suspect", _with_others(name, leak.columns) + leak.text)
            for outcome in reversed(study.outcomes)
            for leak in find_leaks(cohort.sample(outcome))
            for name in leak.columns
        }
        suspects = suspects or _other_outcomes(draft)
        # A study needs a predictor. If all are suspects they stay, and the gate stops until each is settled.
        if not suspects or suspects.keys() == set(study.predictors):
            return draft, cohort
        draft = replace(draft, roles=draft.roles | suspects)


def summarise_outcomes(cohort: Cohort) -> list[dict[str, Any]]:
    return [
        {
            "outcome": name,
            "at_risk": len(at_risk.rows),
            "events": at_risk.count(Status.EVENT),
            "strongest_predictors": list(strongest_predictors(cohort.sample(name))),
        }
        for name, at_risk in cohort.outcomes.items()
    ]


def _other_outcomes(draft: Draft) -> dict[str, Role]:
    frame = draft.table.frame
    times = durations(frame, [*draft.columns("suspect"), *draft.columns("follow-up")])
    return {
        name: Role("suspect", f"it looks like another outcome, with its time in {time}")
        for name, time in statuses(frame, times, draft.roles)
        if draft.roles[name].part == "predictor"
    }


def _with_others(name: str, columns: tuple[str, ...]) -> str:
    others = [other for other in columns if other != name]
    return f"with {', '.join(others)}, " if others else ""


def _given_roles(request: Request, table: Table) -> dict[str, Role]:
    named = [
        *((name, Role("outcome", "--outcome")) for name in request.outcomes),
        (request.id, Role("id", "you named it with --id")),
        (request.time, Role("follow-up", "--time")),
        (request.index, Role("follow-up", "--index")),
    ]
    roles = {name: role for name, role in named if name is not None}
    require_columns(table.frame.columns, [*roles, *request.exclude], table.origin)
    for name, role in named:
        if name is not None and roles[name] != role:
            raise InputError(f"The column '{name}' is named for two parts. Choose another for one of them.")
    return dict.fromkeys(request.exclude, Role("excluded", "you named it with --exclude")) | roles


def _follow_up(request: Request, frame: pd.DataFrame) -> dict[str, Any] | None:
    if request.time is None:
        return None
    dated = kind_of(frame[request.time]) == "date"
    if dated and request.index is None:
        raise InputError(f"--time: '{request.time}' holds dates. Add --index COLUMN, the date of prediction.")
    key = "last_contact" if dated else "time"
    return {key: request.time, "horizon": request.horizon, "unit": request.unit or "days"}


def _outcomes(request: Request, table: Table) -> dict[str, dict[str, Any]]:
    frame, outcomes = table.frame, dict[str, dict[str, Any]]()
    for column in dict.fromkeys(request.outcomes):
        name = safe_name(column, "outcome", outcomes)
        label = {"label": column} if len(column.split()) > 1 else {}
        if kind_of(frame[column]) == "date":
            if request.index is None:
                raise InputError(
                    f"--outcome: '{column}' holds dates. Add --index COLUMN (the date of prediction), "
                    "--time COLUMN (the date of last contact) and --horizon. For one index date, or for tables of "
                    "dated lines, run `prognos init` alone and write the study as in the manual's page on histories."
                )
            outcomes[name] = {"date": column} | label
            continue
        labels = table.columns[column].values if column in table.columns else None
        keys = {
            "column": column,
            "event": request.values_for(column, request.event) or recognise_event(frame[column], labels),
            "no_event": request.values_for(column, request.no_event),
            "competing_event": request.values_for(column, request.competing_event),
        }
        outcomes[name] = {key: value for key, value in keys.items() if value} | label
    return outcomes
