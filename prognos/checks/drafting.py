"""Drafts a Great Expectations suite from a table, without importing that library."""

import json
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from prognos.checks.measurements import DIASTOLIC, SYSTOLIC, qualifiers, recognise
from prognos.checks.numbers import draft_numbers, with_room
from prognos.checks.suite import EXISTS, GREATER, IN_SET, NOT_NULL, OF_TYPE, UNIQUE, Expectation
from prognos.config.expression import columns_in
from prognos.config.study import ColumnSpec, Study
from prognos.tables.arrays import kind_of, to_array
from prognos.tables.durable import replacing

MIN_PATIENTS_PER_LEVEL = 10
MAX_LEVELS = 50
MAX_LEVEL_LENGTH = 60
_TYPES = {"number": "float64", "text": "str", "date": "datetime64"}
_NOTES = "Critical rules stop training and refuse a patient. Rules with 'mostly' are about the whole table."


def draft_suite(name: str, frame: pd.DataFrame, study: Study) -> dict[str, Any]:
    columns = [column for column in columns_used(study) if column in frame]
    drafted = [*draft_expectations(frame, columns, study), *_draft_pressures(frame, columns, study)]
    expectations = [each.model_dump() for each in drafted]
    return {"name": name, "notes": _NOTES, "meta": {"drafted_for": columns}, "expectations": expectations}


def write_suite(document: dict[str, Any], path: Path) -> None:
    """One expectation to a line."""

    def text(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False, allow_nan=False)

    head = "".join(f"  {text(key)}: {text(value)},\n" for key, value in document.items() if key != "expectations")
    lines = ",\n".join(f"    {text(each)}" for each in document["expectations"])
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        draft.write_text(f'{{\n{head}  "expectations": [\n{lines}\n  ]\n}}\n', encoding="utf-8")


def columns_used(study: Study) -> list[str]:
    computed_from = columns_in([*study.include, *study.derive.values()])
    weighted_by = study.follow_up.censoring_depends_on if study.follow_up else None
    follow_up = [study.index.column, *sorted(study.later_columns), *(weighted_by or ())]
    named = [study.id, *study.predictors, *sorted(computed_from), *follow_up]
    return [column for column in dict.fromkeys(named) if column]


def draft_expectations(frame: pd.DataFrame, columns: Iterable[str], study: Study) -> list[Expectation]:
    repeats = study.id in frame and not frame[study.id].is_unique
    patients = frame[study.id] if repeats else None
    return [each for name in columns for each in _draft_column(frame[name], patients, study)]


def _draft_column(column: pd.Series, patients: pd.Series | None, study: Study) -> Iterator[Expectation]:
    """`patients` says whose each row is, where some have several."""
    name, kind, present = str(column.name), kind_of(column), column.count()
    yield Expectation.of(EXISTS, name)
    if not present:
        return
    # An id is read as text once the study names it, whatever it looks like here.
    if name != study.id:
        yield Expectation.of(OF_TYPE, name, type_=_TYPES[kind])
    # A date or a cause is empty for everyone without the event, and the share of events may change.
    if (share := with_room(present / len(column))) >= 0.2 and (name not in study.later_columns or share >= 0.75):
        yield Expectation.of(NOT_NULL, name, mostly=share)
    if name == study.id:
        if patients is None:
            yield Expectation.of(UNIQUE, name, "warning")
    elif kind == "number":
        yield from draft_numbers(name, to_array(column), study.columns.get(name, ColumnSpec()))
    elif kind == "text":
        yield from _draft_levels(column, patients)


def _draft_pressures(frame: pd.DataFrame, columns: Iterable[str], study: Study) -> Iterator[Expectation]:
    """In one reading, the diastolic pressure is never the higher."""
    numbers = (name for name in columns if kind_of(frame[name]) == "number")
    known = {name: recognise(name, study.columns.get(name, ColumnSpec())) for name in numbers}
    upper, lower = ([name for name in known if known[name] is each] for each in (SYSTOLIC, DIASTOLIC))
    for high, low in product(upper, lower):
        pair = frame[[high, low]].dropna()
        in_mmhg = pair[low].median() >= DIASTOLIC.scales[0].medians[0]
        if qualifiers(high) == qualifiers(low) and in_mmhg and (pair[high] >= pair[low]).mean() >= 0.9:
            settings = {"or_equal": True, "ignore_row_if": "either_value_is_missing"}
            yield Expectation(type=GREATER, kwargs={"column_A": high, "column_B": low, **settings})


def _draft_levels(column: pd.Series, patients: pd.Series | None) -> Iterator[Expectation]:
    rows = column.value_counts()
    people = rows if patients is None else patients.groupby(column).nunique()
    levels = sorted(people.index[people >= MIN_PATIENTS_PER_LEVEL])
    share = rows[levels].sum() / rows.sum()
    if share >= 0.8 and len(levels) <= MAX_LEVELS and all(len(str(level)) <= MAX_LEVEL_LENGTH for level in levels):
        yield Expectation.of(IN_SET, str(column.name), "warning", value_set=levels, mostly=with_room(share))
