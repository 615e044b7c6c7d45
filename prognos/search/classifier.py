"""The search engine as a scikit-learn estimator."""

import sys
from typing import Any, Self

import joblib
import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from prognos.cohort.folds import id_keys, row_keys
from prognos.cohort.sample import Sample
from prognos.config.study import ColumnSpec
from prognos.config.workspace import Workspace
from prognos.errors import InputError
from prognos.model.field import Field
from prognos.search.arm import choose, fit_arms
from prognos.search.effort import Effort, deadline_in
from prognos.search.plan import plan_arms
from prognos.tables.table import require_columns

MIN_PER_CLASS = 5


class RiskClassifier(ClassifierMixin, BaseEstimator):
    """Calibrated risks of a binary outcome, from a data frame with numbers, text and missing values.

    `budget` is a number of seconds, after which no new trial starts; the result then depends on the machine's speed.
    `jobs` is the number of threads, by default one for each core, and never changes the result.
    """

    def __init__(
        self,
        *,
        protocol: str = "default",
        trials: int | None = None,
        budget: float | None = None,
        jobs: int | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.protocol = protocol
        self.trials = trials
        self.budget = budget
        self.jobs = jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """`groups` holds patient ids, so that one patient's rows stay in one fold."""
        effort = Effort(joblib.effective_n_jobs(self.jobs or -1), deadline_in(self.budget))
        check_consistent_length(X, y, sample_weight, groups)
        frame, workspace = _as_frame(X), Workspace()
        self.n_features_in_, self.feature_names_in_ = frame.shape[1], frame.columns.to_numpy(object)
        self.fields_ = [Field.describe(_finite(frame[name]), ColumnSpec()) for name in frame]
        sample = self._sample(frame, column_or_1d(y), sample_weight, groups)

        trials = sys.maxsize if self.budget is not None and self.trials is None else self.trials
        arms = plan_arms(workspace.protocol(self.protocol).with_counts(trials), workspace.root)
        fits = fit_arms(sample, arms, self.random_state or 0, effort)
        chosen = choose(fits)
        assert chosen.ensemble is not None
        self.arm_, self.trials_ = chosen.name, [trial for fit in fits for trial in fit.trials]
        self.ensemble_ = chosen.ensemble
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        frame = _as_frame(X)
        if not isinstance(X, pd.DataFrame) and frame.shape[1] == self.n_features_in_:
            frame.columns = self.feature_names_in_
        require_columns(frame.columns, self.feature_names_in_, "X")
        columns = {}
        for field in self.fields_:
            columns[field.name], wrong = field.read(frame[field.name])
            if wrong:
                raise InputError(f"In row {wrong[0]} of X, {field.name} must be {field.expected}.")
        risk = self.ensemble_.risk_and_raw(columns)[0]
        return np.column_stack([1 - risk, risk])

    def predict(self, X: Any) -> np.ndarray:
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    def _sample(self, frame: pd.DataFrame, y: np.ndarray, weight: Any, groups: Any) -> Sample:
        if pd.isna(y).any():
            raise InputError("y has missing values. Leave those rows out: a missing outcome is not a zero.")
        self.classes_, label, counts = np.unique(y, return_inverse=True, return_counts=True)
        if len(counts) != 2 or counts.min() < MIN_PER_CLASS:
            raise InputError(
                f"y needs two classes with {MIN_PER_CLASS} rows each, and its counts are {counts[:9].tolist()}."
            )
        weight = np.ones(len(y)) if weight is None else np.asarray(weight, dtype=float)
        if not (np.isfinite(weight) & (weight >= 0)).all():
            raise InputError("sample_weight must hold numbers, none of them negative.")
        row = row_keys(
            pd.DataFrame({"row": pd.util.hash_pandas_object(frame[sorted(frame)], index=False).array, "y": label})
        )
        patient = row if groups is None else id_keys(pd.Series(np.asarray(groups)))
        return Sample(frame, patient, label.astype(np.int8), weight).take(np.lexsort((row, patient)))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        tags.classifier_tags.multi_class = False
        return tags


def _as_frame(X: Any) -> pd.DataFrame:
    frame = pd.DataFrame(X).infer_objects().rename(columns=str)
    if frame.columns.has_duplicates:
        raise InputError(f"X has two columns named '{frame.columns[frame.columns.duplicated()][0]}'.")
    return frame


def _finite(column: pd.Series) -> pd.Series:
    if column.dtype.kind == "f" and np.isinf(column).any():
        raise InputError(f"The column '{column.name}' holds infinity. Make it a missing value.")
    return column
