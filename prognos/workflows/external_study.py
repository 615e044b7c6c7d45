"""The study through which other patients are read: the model's own for a table, or one that maps another hospital."""

from math import isclose
from pathlib import Path
from typing import Any

from prognos.cohort.patients import read_patients
from prognos.config.competing import NOTHING
from prognos.config.expression import formulas_for, sources_of
from prognos.config.outcome import DAYS
from prognos.config.section import load_document, parse_document
from prognos.config.source import Source
from prognos.config.study import PATIENTS, Study
from prognos.config.workspace import Project
from prognos.errors import InputError, suggest
from prognos.model.risk_model import Question, RiskModel
from prognos.tables.read import read_table
from prognos.tables.table import Table, require_columns
from prognos.workflows.inputs import with_marks


def through_own_study(home: Study, model: RiskModel, source: Source, name: str | None) -> tuple[Project, Table]:
    """Eligibility is left to the model's contract, and the period of the old extract does not bind the new one."""
    outcomes = _needed_outcomes(home, model.question.outcome)
    if home.index.table or any(each.table or each.loss_of_contact for each in outcomes.values()):
        raise InputError(
            f"This model's outcome or index comes from tables of lines, which {source.file} cannot hold. "
            "In its place, give a study file (.yaml) that names those tables."
        )
    dates = {field.name: "date" for field in model.contract.fields if field.kind == "date"}
    keys = with_marks(source, home).model_dump(exclude_defaults=True) | {"types": dates | source.types}
    text = [field.name for field in model.contract.fields if field.kind == "text"]
    table = read_table(Source(**keys), Path(), [*text, *filter(None, [home.id])])
    formulas = {column: formula for column, formula in home.derive.items() if column not in table.frame}

    def held(column: str | None) -> bool:
        return column is not None and sources_of(formulas, [column]) <= set(table.frame)

    if lacking := [column for column in model.inputs if column not in table.frame]:
        raise InputError(
            f"{table.origin} has no column '{lacking[0]}'. {suggest(lacking[0], table.frame.columns)} "
            "To map other names, or to declare a predictor absent, give a study file (.yaml) in place of the table."
        )
    document: dict[str, Any] = home.model_dump(include={"follow_up", "index"}, exclude_unset=True)
    document.get("index", {}).pop("look_back_days", None)
    if home.follow_up and not all(map(held, home.follow_up.censoring_depends_on or ())):
        del document["follow_up"]["censoring_depends_on"]
    document |= home.model_dump(include={"seed", "threshold", "min_cell", "columns", "known_at_index"})
    document |= {key: getattr(home, key) for key in ("id", "site", "date", "comparator") if held(getattr(home, key))}
    document |= {
        "source": name or model.question.source,
        "tables": {PATIENTS: keys},
        "derive": formulas_for(formulas, filter(held, formulas)),
        "predictors": model.inputs,
        "subgroups": list(filter(held, home.subgroups)),
        "outcomes": outcomes,
    }
    study = parse_document(Study, document, f"The model's study, applied to {table.origin}")
    require_columns([*table.frame, *study.derive], sorted(study.later_columns), table.origin)
    return _project(study, Path("study.yaml")), table


def through_mapping(home: Study, model: RiskModel, file: Path, name: str | None) -> tuple[Project, Table]:
    study, folder = load_document(Study, file), file.resolve().parent
    name = name or study.source or (folder.name if folder.parent.name == "projects" else None)
    if name is None:
        raise InputError(
            f"{file} must say whose patients these are, since ids are compared only within one source. Add "
            f"'source: NAME'. The model was trained on the source '{model.question.source}'."
        )
    _require_same_question(home, study, model.question, file)
    for column in study.absent:
        if column not in model.inputs:
            raise InputError(f"{file}: absent: '{column}' is no input of the model. {suggest(column, model.inputs)}")
    for column in model.inputs:
        if column not in study.absent and study.comes_later(column):
            raise InputError(f"{file}: the model's input '{column}' would be known only after the index. Map it anew.")
    changes = {
        "source": name,
        "outcomes": _needed_outcomes(study, model.question.outcome),
        "predictors": tuple(column for column in study.predictors if column not in study.absent),
        "threshold": home.threshold,
    }
    project = _project(study.model_copy(update=changes), file)
    return project, read_patients(project)


def _project(study: Study, file: Path) -> Project:
    # No suite is read: the model's contract judges the rows.
    return Project(str(study.source), study, file, suite_file=Path())


def _needed_outcomes(study: Study, outcome: str) -> dict[str, Any]:
    names = filter(None, [outcome, study.competitor(outcome)])
    own = {name: study.outcomes[name] for name in names}
    return {
        name: each if name == outcome else each.model_copy(update={"competing": NOTHING}) for name, each in own.items()
    }


def _require_same_question(home: Study, study: Study, question: Question, file: Path) -> None:
    outcome = question.outcome
    if outcome not in study.outcomes:
        raise InputError(f"{file} has no outcome '{outcome}', which the model predicts. Define it under that name.")
    days = study.follow_up.horizon * study.unit_days if study.follow_up else 0
    if not isclose(days, (question.horizon or 0) * DAYS[question.unit or "days"], rel_tol=1e-3):
        own = f"to {question.horizon:g} {question.unit}" if question.horizon else "aside: the model has none"
        raise InputError(f"{file}: the horizon must be the model's own. Set follow_up.horizon {own}.")
    landmarks = [(each.index.landmark or 0) * each.unit_days for each in (home, study)]
    if not isclose(*landmarks, rel_tol=1e-3):
        raise InputError(f"{file}: index.landmark must be the model's own, which is {landmarks[0]:g} days.")
    competes = [bool(each.competitor(outcome) or each.outcomes[outcome].competing_event) for each in (home, study)]
    if competes[0] and not competes[1]:
        raise InputError(
            f"{file}: the model's risk of {outcome} allows for a competing event, and this study has none. "
            f"Give outcomes.{outcome} 'competing' or 'competing_event'."
        )
