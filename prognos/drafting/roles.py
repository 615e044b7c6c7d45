"""The part that each column plays, judged by its name and by the shape of its values."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from prognos.drafting import identifiers
from prognos.drafting.names import words
from prognos.model.encoder import MIN_LEVEL_COUNT
from prognos.tables.arrays import kind_of

_UNNAMED = re.compile(r"|column\d+|unnamed[:_ ]*\d*|\.\.\.\d+", re.IGNORECASE)
_DATE = r"\d{1,4}[-/. ](\d{1,2}|[A-Za-z]{3,9})[-/. ]\d{2,4}([ T].*)?"
_NOTES = {"note", "notes", "comment", "comments", "remark", "remarks", "narrative", "freetext"}
_PLACES = {"hospital", "site", "centre", "center", "clinic", "practice", "facility", "provider", "physician", "doctor"}


@dataclass(frozen=True)
class Role:
    part: Literal["id", "outcome", "follow-up", "predictor", "excluded", "suspect"]
    reason: str = ""


CATEGORY = Role("predictor", "its numbers are codes, so it is read as a category")


def assign_roles(frame: pd.DataFrame, given: Mapping[str, Role]) -> dict[str, Role]:
    """A role for every column, in the file's order. `given` holds those that the user has named."""
    # An id that is merely excluded as a predictor must still keep its patient's rows together.
    free = [name for name in frame.columns if name not in given or given[name].part == "excluded"]
    unusable = {name: reason for name in free if (reason := _unusable(name, frame[name]))}
    ids = {name: kind for name in free if name not in unusable and (kind := identifiers.identifier(name, frame[name]))}
    shaped = (name for name, kind in ids.items() if kind is identifiers.Identifier.SHAPED)
    for name in [name for name in shaped if identifiers.is_shared_code(name, frame)]:
        del ids[name]
    roles = {
        name: Role("excluded", unusable.get(name) or f"an identifier: {ids[name].value}")
        if name in unusable or name in ids
        else _as_predictor(name, frame[name])
        for name in free
    } | dict(given)
    if not any(role.part == "id" for role in given.values()) and (chosen := identifiers.choose_id(frame, ids)):
        roles[chosen] = Role("id", ids[chosen].value)
    return {name: roles[name] for name in frame.columns}


def is_date(name: str, column: pd.Series) -> bool:
    """Also dates that were read as text, or as numbers such as 20200131."""
    values, parts = column.dropna(), set(words(name))
    if kind_of(column) == "text":
        return bool(values.head(1000).str.fullmatch(_DATE).mean() > 0.5)
    return kind_of(column) == "date" or bool(parts & {"date", "dt", "dob", "birthdate"} and values.median() > 3000)


def _unusable(name: str, column: pd.Series) -> str | None:
    if not column.count():
        return "empty"
    if _UNNAMED.fullmatch(name.strip()):
        return "it has no name in the file"
    if identifiers.is_personal(name, column):
        return "a name or contact detail"
    if is_date(name, column):
        return "a date"
    if column.nunique() == 1 and not column.hasnans:
        return "the same in every row"
    return None


def _as_predictor(name: str, column: pd.Series) -> Role:
    values, parts = column.dropna(), set(words(name))
    if identifiers.is_row_number(column):
        return Role("excluded", "a row number")
    if values.nunique() == 1:
        return Role("excluded", "the same wherever it is filled in. If empty means no, derive a flag with missing()")
    if identifiers.has_id_name(name) and parts & _PLACES:
        return Role("excluded", "the id of a site or a clinician")
    if kind_of(column) == "text":
        if _is_free_text(name, values):
            return Role("excluded", "free text")
        if values.value_counts().iloc[0] < MIN_LEVEL_COUNT:
            return Role("excluded", f"text, with no value that occurs {MIN_LEVEL_COUNT} times")
    elif identifiers.is_whole(values) and values.nunique() > 2 and _is_code(name):
        return CATEGORY
    return Role("predictor")


def _is_code(name: str) -> bool:
    parts = words(name)
    return identifiers.has_id_name(name) or parts[-1:] in (["code"], ["cd"]) or bool({"icd", "drg"} & set(parts))


def _is_free_text(name: str, values: pd.Series) -> bool:
    counts = values.value_counts()
    if _NOTES.intersection(words(name)) and len(counts) > 2:
        return True
    if identifiers.has_code_name(name):
        return False
    once = counts.index[counts == 1].to_series()
    sentences = len(once) >= 20 and len(once) > len(counts) / 2 and once.str.count(" ").median() >= 3
    return bool(sentences or (len(counts) >= 10 and identifiers.is_mostly_rare(values)))
