"""The patients at risk of one outcome: all that fitting and scoring need."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from prognos.cohort.weights import weigh
from prognos.stats.censoring import Weights, censoring_weights
from prognos.tables.arrays import kind_of, to_array


@dataclass(frozen=True)
class Followed:
    """What censoring weights are estimated from."""

    time: np.ndarray
    status: np.ndarray
    covariates: pd.DataFrame

    def take(self, rows: np.ndarray) -> "Followed":
        return Followed(self.time[rows], self.status[rows], self.covariates.iloc[rows])

    def weights(self) -> Weights:
        return weigh(self.time, self.status, self.covariates, always=False)


@dataclass(frozen=True)
class Sample:
    predictors: pd.DataFrame
    patient: np.ndarray
    """A 64-bit key, shared by one patient's rows."""
    label: np.ndarray
    weight: np.ndarray
    """Zero where the outcome is unknown."""
    followed: Followed | None = None
    """None where nobody is censored."""
    any_outcome: np.ndarray | None = None
    """Whether each had any of the study's outcomes. None where this one is all there is."""

    def __len__(self) -> int:
        return len(self.label)

    @property
    def events(self) -> int:
        return int(self.label.sum())

    @property
    def non_events(self) -> int:
        return int((self.weight > 0).sum()) - self.events

    @property
    def observed_risk(self) -> float:
        """The Aalen-Johansen estimate."""
        weight = censoring_weights(self.followed.time, self.followed.status).values if self.followed else self.weight
        return float(np.average(self.label, weights=weight))

    @property
    def stratum(self) -> np.ndarray:
        """Unknown outcome, no event, event."""
        return (self.weight > 0) + self.label.astype(int)

    def take(self, rows: np.ndarray) -> "Sample":
        followed = self.followed and self.followed.take(rows)
        any_outcome = None if self.any_outcome is None else self.any_outcome[rows]
        arrays = self.patient[rows], self.label[rows], self.weight[rows]
        return Sample(self.predictors.iloc[rows], *arrays, followed, any_outcome)

    def with_predictors(self, names: Sequence[str]) -> "Sample":
        """With no names, all of them."""
        return replace(self, predictors=self.predictors[list(names)]) if names else self

    def with_weights(self, weight: np.ndarray) -> "Sample":
        return replace(self, weight=weight)


def compact(predictors: pd.DataFrame) -> pd.DataFrame:
    """The same values, with flags, counts and codes in a byte each."""
    columns = {name: _in_bytes(predictors[name]) for name in predictors}
    return pd.DataFrame(columns, index=pd.RangeIndex(len(predictors)), copy=False)


def _in_bytes(column: pd.Series) -> np.ndarray | pd.Series:
    if kind_of(column) == "number":
        values = to_array(column)
        with np.errstate(invalid="ignore"):
            small = values.astype(np.int8)
        if (small == values).all():
            return small
    return column.reset_index(drop=True)
