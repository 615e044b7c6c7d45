"""Which patients each repeat of the recipe may see, and which it is scored on."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from prognos.cohort.folds import assign_folds, positions
from prognos.cohort.sample import Sample
from prognos.cohort.weights import require_followed
from prognos.config.protocol import Evaluation
from prognos.errors import InputError
from prognos.tables.arrays import kind_of, to_array

HOLDOUT_EVENTS = 250
SMALL_COHORT, SMALL_COHORT_REPEATS = 1000, 3
MAX_SITES = 100
_OUTER = 0


@dataclass(frozen=True)
class Split:
    repeat: int
    fold: int
    test: np.ndarray
    """A mask over the sample."""
    train: np.ndarray
    name: str = ""
    """A site or a period. Its follow-up is its own, so censoring weights are estimated anew on each side."""

    def train_sample(self, sample: Sample) -> Sample:
        return self._part(sample, self.train, f"outside {self.name}")

    def test_sample(self, sample: Sample) -> Sample:
        return self._part(sample, self.test, f"in {self.name}")

    def _part(self, sample: Sample, mask: np.ndarray, where: str) -> Sample:
        part = sample.take(np.flatnonzero(mask))
        if not self.name or part.followed is None:
            return part
        return part.with_weights(require_followed(part.followed.weights(), where).values)


@dataclass(frozen=True)
class Scheme:
    text: str
    splits: tuple[Split, ...]


def plan_splits(sample: Sample, evaluation: Evaluation, seed: int, column: pd.Series | None = None) -> Scheme:
    """`column` holds each row's site or date, for those schemes."""
    if evaluation.scheme not in ("site", "date"):
        return _at_random(sample, evaluation, seed)
    if column is None:
        raise InputError(f"Evaluation by {evaluation.scheme} needs `{evaluation.scheme}: COLUMN` in the study.")
    if missing := column.isna().sum():
        raise InputError(
            f"{missing:,} rows have no {column.name}, which evaluation by {evaluation.scheme} needs. Fill them in, or "
            f"add to the study's 'include': not missing(`{column.name}`)"
        )
    return _by_site(sample, column) if evaluation.scheme == "site" else _by_date(sample, column, evaluation)


def _at_random(sample: Sample, evaluation: Evaluation, seed: int) -> Scheme:
    scheme, repeats = evaluation.scheme, evaluation.repeats
    if scheme == "auto":
        fewer = min(sample.events, sample.non_events)
        scheme = "holdout" if fewer * evaluation.test_share >= HOLDOUT_EVENTS else "kfold"
        repeats = repeats or (SMALL_COHORT_REPEATS if len(sample) < SMALL_COHORT else 1)
    splits = []
    for repeat in range(repeats or 1):
        if scheme == "holdout":
            test = positions(sample.patient, sample.stratum, seed, _OUTER, repeat) < evaluation.test_share
            splits.append(Split(repeat, 0, test, ~test))
        else:
            fold = assign_folds(sample.patient, sample.stratum, evaluation.folds, seed, _OUTER, repeat)
            splits += [Split(repeat, int(number), fold == number, fold != number) for number in np.unique(fold)]
    text = f"a {evaluation.test_share:.0%} hold-out" if scheme == "holdout" else f"{evaluation.folds} outer folds"
    return Scheme(text + (f", repeated {repeats} times" if (repeats or 1) > 1 else ""), tuple(splits))


def _by_site(sample: Sample, column: pd.Series) -> Scheme:
    """A patient who was seen at the test site is not trained on, wherever their other rows are from."""
    site, names = pd.factorize(column, sort=True)
    if not 2 <= len(names) <= MAX_SITES:
        raise InputError(f"Evaluation by site needs 2 to {MAX_SITES} sites, and {column.name} has {len(names):,}.")
    splits = []
    for fold, name in enumerate(names):
        test, shown = site == fold, f"{name:g}" if isinstance(name, float) else name
        splits.append(Split(0, fold, test, ~np.isin(sample.patient, sample.patient[test]), f"site {shown}"))
    return Scheme(f"leaving out each of {len(names)} sites in turn", tuple(splits))


def _by_date(sample: Sample, column: pd.Series, evaluation: Evaluation) -> Scheme:
    """Training rows lie before the cut. Test rows belong to patients who were first seen from the cut on."""
    dated, cut = kind_of(column) == "date", evaluation.test_from
    if kind_of(column) == "text" or (cut is not None and isinstance(cut, date) != dated):
        raise InputError(f"Evaluation by date needs dates or numbers in {column.name}, and the same in 'test_from'.")
    day = to_array(column)
    first = pd.Series(day).groupby(sample.patient).transform("min").to_numpy()
    if cut is None:
        cut = float(np.quantile(first, 1 - evaluation.test_share, method="higher"))
    elif isinstance(cut, date):
        cut = float((cut - date(1970, 1, 1)).days)
    shown = str(pd.Timestamp(cut, unit="D").date()) if dated else f"{cut:g}"
    split = Split(0, 0, first >= cut, day < cut, f"the period from {shown}")
    if not split.test.any() or not split.train.any():
        raise InputError(f"Evaluation by date needs patients both before and from {shown} in {column.name}.")
    return Scheme(f"training before {shown} and testing on later patients", (split,))
