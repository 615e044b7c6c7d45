"""The predictors at the index, by what became of the patients."""

import numpy as np
import pandas as pd

from prognos.evaluation.context import Subject
from prognos.report.exhibit import Exhibit
from prognos.report.levels import MISSING, categories, heading, is_category
from prognos.report.masking import MASKED, count_text, hidden_cells, masking_text
from prognos.stats.censoring import Status
from prognos.tables.arrays import kind_of, to_array

MAX_PREDICTORS, MAX_LEVELS = 60, 8
# Among fewer, a quartile is close to the lowest or highest patient's value.
MIN_FOR_QUARTILES = 10
EVENT, NO_EVENT, CENSORED = range(3)


def baseline(subject: Subject) -> Exhibit:
    min_cell, predictors = subject.study.min_cell, subject.sample.predictors
    status = subject.cohort.outcomes[subject.outcome].status
    censored = status == Status.CENSORED
    group = np.where(status == Status.EVENT, EVENT, NO_EVENT)
    also = {"competing": (status == Status.COMPETING).any(), "censored": 0 < censored.sum() < min_cell}
    titles = ["Event", " or ".join(["No event", *(name for name, joined in also.items() if joined)])]
    if censored.sum() >= min_cell:
        group[censored], titles = CENSORED, [*titles, "Censored"]
    members = [np.flatnonzero(group == each) for each in range(len(titles))]
    names, caption = list(predictors), ""
    if len(names) > MAX_PREDICTORS:
        largest = set(sorted(names, key=lambda name: -_contrast(subject, name, group, members))[:MAX_PREDICTORS])
        caption = f"The {MAX_PREDICTORS} of {len(names):,} predictors that differ most by outcome. "
        names = [name for name in names if name in largest]

    sizes, hide = _with_totals(np.array([[len(each) for each in members]]), min_cell)
    repeated = len(pd.unique(subject.sample.patient)) < len(group)
    texts = [count_text(size, min_cell, each) for size, each in zip(sizes[0], hide[0], strict=True)]
    rows = [["Rows" if repeated else "Patients", "", *texts, ""]]
    for name in names:
        describe = _category if is_category(subject, predictors[name]) else _measurement
        for row in describe(subject, predictors[name], group, members):
            # A masked group's size would follow from any count with its share.
            cells = [MASKED if each else cell for cell, each in zip(row[1:-1], hide[0], strict=True)]
            rows.append([heading(subject, name), row[0], *cells, MASKED if hide.any() else row[-1]])
    table = pd.DataFrame(rows, columns=["Predictor", "Level", "All", *titles, "Standardised difference"])
    caption += (
        "Unweighted counts with their share of the column, or the median with the 25th and 75th percentiles. The "
        "standardised difference is the mean with the event less that without, over their pooled standard deviation. "
        f"A predictor with no row for missing values has none. {masking_text(min_cell)}"
    )
    if (status == Status.COMPETING).any():
        caption += " A competing event counts as no event."
    return Exhibit("baseline", "The patients at the index", caption, table)


def _category(subject: Subject, column: pd.Series, group: np.ndarray, members: list[np.ndarray]) -> list[list[str]]:
    levels = categories(subject, column, MAX_LEVELS)
    rows = _count_rows(levels.names, _cross(levels.codes, len(levels.names), group, len(members)), subject)
    return rows[1:] if levels.names[:2] == ["No (0)", "Yes (1)"] else rows


def _measurement(subject: Subject, column: pd.Series, group: np.ndarray, members: list[np.ndarray]) -> list[list[str]]:
    values, fewest = to_array(column), max(MIN_FOR_QUARTILES, subject.study.min_cell)
    parts = _known(values, members)
    dated = kind_of(column) == "date"
    cells = [_quartiles(part, dated) if len(part) >= fewest else "too few" for part in (np.concatenate(parts), *parts)]
    enough = min(len(parts[EVENT]), len(parts[NO_EVENT])) >= fewest
    summary = ["Median (quartiles)", *cells, _text(_mean_difference(parts) if enough else np.nan)]
    counts = np.array([[len(part), len(rows) - len(part)] for part, rows in zip(parts, members, strict=True)]).T
    return [summary, *(row for row in _count_rows(["", MISSING], counts, subject) if row[0])]


def _count_rows(names: list[str], counts: np.ndarray, subject: Subject) -> list[list[str]]:
    min_cell, rows = subject.study.min_cell, []
    cells, mask = _with_totals(counts, min_cell)
    shares = cells / np.maximum(cells.sum(axis=0), 1)
    for name, row, share, hide, difference in zip(names, cells, shares, mask, _share_differences(counts), strict=True):
        if row[0]:
            texts = [
                count_text(count, min_cell, each) + ("" if each else f" ({part:.1%})")
                for count, part, each in zip(row, share, hide, strict=True)
            ]
            rows.append([name, *texts, MASKED if hide[1:3].any() else _text(difference)])
    return rows


def _with_totals(counts: np.ndarray, min_cell: int) -> tuple[np.ndarray, np.ndarray]:
    cells = np.column_stack([counts.sum(axis=1), counts])
    return cells, hidden_cells(cells, min_cell)


def _contrast(subject: Subject, name: str, group: np.ndarray, members: list[np.ndarray]) -> float:
    column = subject.sample.predictors[name]
    if kind_of(column) != "text":
        return float(np.nan_to_num(abs(_mean_difference(_known(to_array(column), members)))))
    levels = categories(subject, column, MAX_LEVELS)
    differences = _share_differences(_cross(levels.codes, len(levels.names), group, len(members)))
    return float(np.nan_to_num(np.abs(differences)).max())


def _cross(codes: np.ndarray, levels: int, group: np.ndarray, groups: int) -> np.ndarray:
    return np.bincount(codes * groups + group, minlength=levels * groups).reshape(levels, groups)


def _known(values: np.ndarray, members: list[np.ndarray]) -> list[np.ndarray]:
    return [part[np.isfinite(part)] for part in (values[rows] for rows in members)]


def _mean_difference(parts: list[np.ndarray]) -> float:
    event, other = parts[EVENT], parts[NO_EVENT]
    if min(len(event), len(other)) < 2 or not (variance := (event.var(ddof=1) + other.var(ddof=1)) / 2):
        return np.nan
    return float((event.mean() - other.mean()) / np.sqrt(variance))


def _share_differences(counts: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        event, other = (counts / counts.sum(axis=0)).T[:2]
        return (event - other) / np.sqrt((event * (1 - event) + other * (1 - other)) / 2)


def _quartiles(values: np.ndarray, dated: bool) -> str:
    found = np.quantile(values, [0.5, 0.25, 0.75])
    if dated:
        middle, low, high = map(str, found.astype("datetime64[D]").astype("datetime64[M]"))
    else:
        middle, low, high = (f"{each:,.0f}" if abs(each) >= 100 else f"{each:.3g}" for each in found)
    return f"{middle} ({low} to {high})"


def _text(difference: float) -> str:
    return f"{round(difference, 2) + 0.0:.2f}" if np.isfinite(difference) else "not estimable"
