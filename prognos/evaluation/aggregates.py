"""Reduces the training patients to a Reference, which holds no patient's value."""

import numpy as np
import pandas as pd

from prognos.config.expression import is_missing
from prognos.model.contract import Contract
from prognos.model.reference import Histogram, Reference
from prognos.stats.bins import safe_edges
from prognos.stats.rounding import digits_for

_SHARES = np.linspace(0.05, 0.95, 19)
_MAX_LEVELS = 30
# They give any share to a third of a percentage point, and an alarm needs five points.
_MAX_ROWS = 100_000


def describe_training(
    contract: Contract, frame: pd.DataFrame, patient: np.ndarray, risks: Histogram, min_cell: int
) -> Reference:
    # Rows are in the order of their patients' hashes, so the first are a fair sample.
    frame, patient = frame.iloc[:_MAX_ROWS], patient[:_MAX_ROWS]
    columns, findings = contract.screen({field.name: frame[field.name] for field in contract.fields})
    inputs = {}
    for field in (*contract.fields, *contract.derived):
        # New patients always come on later dates, so one bin takes them all.
        values = columns[field.name] * 0 if field.kind == "date" else columns[field.name]
        inputs[field.name] = histogram(values, patient, min_cell)
    refused = len({key for finding in findings if finding.refuses for key in patient[finding.rows].tolist()})
    return Reference(min_cell=min_cell, inputs=inputs, risks=risks, refused=refused if refused >= min_cell else 0)


def histogram(values: np.ndarray, patient: np.ndarray, min_cell: int) -> Histogram:
    """Counts are scaled to the number of patients, so that repeated rows add no precision."""
    absent = is_missing(values)
    present, owner = values[~absent], patient[~absent]
    if values.dtype == object:
        sizes = pd.Series(owner).groupby(present).nunique().nlargest(_MAX_LEVELS)
        bins = Histogram(levels=tuple(sorted(sizes.index[sizes >= min_cell])), counts=())
        last = owner[~pd.Series(present).isin(bins.levels).to_numpy()]
    else:
        edges = safe_edges(present, _round_edges(present), owner, min_cell) if len(present) else np.empty(0)
        bins = Histogram(edges=tuple(edges.tolist()), counts=(), mean=_round_mean(present) if len(edges) else None)
        last = owner[present >= edges[-1]] if len(edges) else owner
    rows = np.append(bins.count(present) if len(present) else 0, absent.sum())
    for place, members in (-2, last), (-1, patient[absent]):
        if len(pd.unique(members)) < min_cell:
            hidden, rows[place] = rows[place], 0
            rows[rows.argmax()] += hidden
    scaled = np.maximum(np.rint(rows * len(pd.unique(patient)) / len(patient)), min_cell)
    *counts, missing = np.where(rows > 0, scaled, 0).astype(int).tolist()
    return bins.model_copy(update={"counts": tuple(counts), "missing": missing})


def _digits(values: np.ndarray) -> int:
    spreads = (float(np.ptp(np.quantile(values, [tail, 1 - tail]))) for tail in (0.25, 0.05, 0))
    return digits_for(next(filter(None, spreads), 0))


def _round_edges(values: np.ndarray) -> np.ndarray:
    """The round step above each quantile, which also parts the two values of a flag."""
    digits = _digits(values)
    return np.round((np.floor(np.quantile(values, _SHARES) * 10.0**digits) + 1) / 10.0**digits, digits)


def _round_mean(values: np.ndarray) -> float:
    return round(float(values.mean()), _digits(values) + 1)
