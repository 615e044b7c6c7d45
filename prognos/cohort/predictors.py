"""Adds to the patient table what is worked out at the index: summaries and derived columns."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from prognos.cohort.eligibility import Reasons, observation
from prognos.cohort.feature import Feature, Group
from prognos.cohort.groups import choose_groups
from prognos.cohort.history import summarise
from prognos.cohort.index import index_column, place_index
from prognos.cohort.lines import Lines
from prognos.cohort.outcomes import had_before
from prognos.cohort.store import open_store
from prognos.config.expression import columns_in, derive, formulas_for, sources_of
from prognos.config.workspace import Project
from prognos.errors import InputError
from prognos.tables.arrays import to_arrays
from prognos.tables.table import Table, require_columns


def at_index(
    project: Project, patients: Table, features: Sequence[Feature] | None
) -> tuple[pd.DataFrame, Reasons, list[str]]:
    """Every row with its summaries and derived columns, who was not observed for long enough, and notes on the lines.

    It needs no outcome and applies no eligibility. Given a cohort's `features`, the same codes get columns.
    """
    study = project.study
    inputs = [*study.predictors, *columns_in(study.include), *filter(None, [study.index.column])]
    formulas = formulas_for(study.derive, inputs)
    frame = with_derived(patients.frame, formulas)
    require_columns(frame.columns, filter(None, [study.id, study.index.column]), patients.origin)
    with open_store(project, frame) as store:
        clock = place_index(store, frame)
        lines = Lines(store, frame.index, clock)
        summaries = history_summaries(lines, features)
        summaries |= earlier_events(lines, summaries)[1]
        unobserved = observation(lines)[0]
    for values in summaries.values():
        values[np.isnan(clock.index)] = None
    frame = with_columns(frame, [*index_column(store, clock).items(), *((f.name, v) for f, v in summaries.items())])
    require_columns(frame.columns, sorted(sources_of(formulas, inputs)), patients.origin)
    frame = with_derived(frame, {name: text for name, text in formulas.items() if name not in frame})
    return frame, unobserved, list(dict.fromkeys(store.notes))


def history_summaries(lines: Lines, like: Sequence[Feature] | None = None) -> dict[Feature, np.ndarray]:
    summaries: dict[Feature, np.ndarray] = {}
    for position, entry in enumerate(lines.store.study.history):
        if like is None:
            groups = choose_groups(lines, entry)
        else:
            groups = list(dict.fromkeys(feature.group for feature in like if feature.position == position))
        summaries |= summarise(lines, position, groups)
    return summaries


def earlier_events(
    lines: Lines, summaries: Mapping[Feature, np.ndarray]
) -> tuple[dict[str, str], dict[Feature, np.ndarray]]:
    """The name of each outcome's flag of an earlier event, and those flags that are not among the summaries."""
    study, names, added = lines.store.study, {}, {}
    sees_all = study.index.same_day and not study.index.lag_days
    for name, outcome in study.outcomes.items():
        if outcome.recurs or not (outcome.table or outcome.loss_of_contact):
            continue
        twins = (
            feature
            for feature in summaries
            if sees_all
            and feature.is_flag
            and feature.window == "all"
            and study.history[feature.position or 0].table == outcome.table
            and feature.group.choice.folded == outcome.codes.folded
        )
        if (flag := next(twins, None)) is None:
            flag = Feature(f"{name}_before", outcome.table or name, "any", group=Group(outcome.label or name))
            added[flag] = had_before(lines, outcome).astype(float)
        names[name] = flag.name
    return names, added


def with_derived(frame: pd.DataFrame, formulas: Mapping[str, str]) -> pd.DataFrame:
    """Adds those of the formulas whose source columns the frame has."""
    ready = {name: text for name, text in formulas.items() if all(c in frame for c in sources_of(formulas, [name]))}
    columns = derive(ready, to_arrays(frame, sources_of(ready, ready)))
    return with_columns(frame, [(name, columns[name]) for name in ready])


def with_columns(frame: pd.DataFrame, columns: Iterable[tuple[str, np.ndarray]]) -> pd.DataFrame:
    added = [
        pd.Series(values, frame.index, "str" if values.dtype == object else None, name, copy=False)
        for name, values in columns
    ]
    joined = pd.concat([frame, *added], axis=1) if added else frame
    if joined.columns.has_duplicates:
        raise InputError(
            f"Two columns would be named '{joined.columns[joined.columns.duplicated()][0]}'. Rename the column, or "
            "give the entry under 'history' a 'name'."
        )
    return joined
