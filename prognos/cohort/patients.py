"""The patient table, with the study's other tables of one row for each patient joined to it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from prognos.config.expression import sources_of
from prognos.config.study import PATIENTS, Study
from prognos.config.workspace import Project
from prognos.errors import InputError
from prognos.tables.read import read_table
from prognos.tables.table import Table, require_columns


def read_patients(project: Project) -> Table:
    study = project.study
    ids = [study.id] if study.id else []
    patients = read_table(study.tables[PATIENTS], project.folder, text=ids)
    for name, spec in study.tables.items():
        if name != PATIENTS and not spec.time and not (study.enrolment and study.enrolment.table == name):
            patients = _join(patients, read_table(spec, project.folder, text=ids), ids[0], name)
    return patients


def _join(patients: Table, other: Table, key: str, name: str) -> Table:
    for table in patients, other:
        require_columns(table.frame.columns, [key], table.origin)
    ids = other.frame[key].dropna()
    if repeated := ids.duplicated().sum():
        raise InputError(
            f"{other.origin}: {repeated:,} rows repeat an earlier '{key}'. Keep one row for each patient, or give "
            f"tables.{name} a 'time' to make it a table of lines."
        )
    added = other.frame.drop(columns=key)
    if clashes := [column for column in added if column in patients.frame]:
        raise InputError(f"{other.origin} and {patients.origin} both have the column '{clashes[0]}'. Rename one.")
    partner = pd.Series(np.flatnonzero(other.frame[key].notna()), ids.array).reindex(patients.frame[key], fill_value=-1)
    if not (matched := partner[partner >= 0]).size:
        raise InputError(f"No '{key}' of {other.origin} is in {patients.origin}. Write the ids alike in both.")
    added = added.reset_index(drop=True).reindex(partner.array).set_axis(patients.frame.index)
    unmatched = {
        "patients have no row, so its columns are missing for them": len(partner) - len(matched),
        "rows have no patient and are left out": len(other.frame) - matched.nunique(),
    }
    notes = [f"{name}: {count:,} {fault}." for fault, count in unmatched.items() if count]
    unreadable = {column: np.flatnonzero(partner.isin(cells)) for column, cells in other.unreadable.items()}
    return replace(
        patients,
        frame=pd.concat([patients.frame, added], axis=1),
        notes=(*patients.notes, *other.notes, *notes),
        columns={**other.columns, **patients.columns},
        bounds={**other.bounds, **patients.bounds},
        unreadable={**unreadable, **patients.unreadable},
    )


def without_bounded_outcomes(study: Study, patients: Table) -> Table:
    """A cell such as `>12` says enough for a predictor, but not whether or when an event happened."""
    frame, later = patients.frame, sources_of(study.derive, study.later_columns)
    bounded = {name: rows for name, rows in patients.unreadable.items() if name in later}
    masked = {name: frame[name].mask(frame.index.isin(rows)) for name, rows in bounded.items()}
    return replace(patients, frame=frame.assign(**masked)) if masked else patients
