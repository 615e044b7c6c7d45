"""Each predictor's share of a patient's log odds, as Shapley values against synthetic patients."""

from typing import Self

import numpy as np

from prognos.config.expression import Columns
from prognos.config.section import Section
from prognos.model.encoder import BLOCK_CELLS, MIN_LEVEL_COUNT, Encoder
from prognos.model.function import RiskFunction
from prognos.stats.rounding import digits_for

BACKGROUND_ROWS = 32
_MIDPOINTS = (np.arange(BACKGROUND_ROWS) + 0.5) / BACKGROUND_ROWS
_OTHER = "(other)"
_FLOOR = 1e-15


class Background(Section):
    """Each column's distribution on its own, so it holds no patient's row. Gaps keep their share, as null."""

    quantiles: dict[str, tuple[float | None, ...]]
    """Evenly spaced, and rounded."""
    levels: dict[str, tuple[str | None, ...]]
    """Each level, repeated in proportion to its share."""

    @classmethod
    def fit(cls, encoder: Encoder, columns: Columns) -> Self:
        return cls(
            quantiles={name: _quantiles(columns[name]) for name in encoder.numbers},
            levels={each.name: _levels(columns[each.name], each.levels) for each in encoder.categories},
        )

    def columns(self) -> dict[str, np.ndarray]:
        """The synthetic patients: each column is shuffled apart from the others."""
        random = np.random.default_rng(0)
        arrays = {name: np.array(values, dtype=float) for name, values in self.quantiles.items()}
        arrays |= {name: np.array(values, dtype=object) for name, values in self.levels.items()}
        return {name: random.permutation(arrays[name]) for name in sorted(arrays)}


class Explainer:
    """Walks from each background row to the patient, a predictor at a time, in `orders` random orders and in reverse.

    A patient's values sum to their log odds less `baseline`. They are exact where no three predictors interact.
    """

    def __init__(self, function: RiskFunction, background: Background, *, orders: int = 1, seed: int = 0) -> None:
        encoder, self._function = function.encoder, function
        self.names = (*encoder.numbers, *(each.name for each in encoder.categories))
        self._widths = [1] * len(encoder.numbers) + [len(each.labels) for each in encoder.categories]
        rows = encoder.transform(background.columns())
        log_odds = self._log_odds(rows)
        self.baseline = float(log_odds.mean())
        self._starts, self._start_log_odds = np.tile(rows, (2 * orders, 1)), np.tile(log_odds, 2 * orders)
        forward = np.random.default_rng(seed).random((orders * len(rows), len(self.names))).argsort(axis=1)
        self._order = np.concatenate([forward, forward[:, ::-1]])
        # The step at which each encoded column takes the patient's value. A category's flags move together.
        self._turn = np.repeat(self._order.argsort(axis=1), self._widths, axis=1)

    def __call__(self, columns: Columns) -> np.ndarray:
        """A row for each patient, and a column for each of `names`."""
        matrix = self._function.encoder.transform(columns)
        return np.array([self._explain(row) for row in matrix]).reshape(len(matrix), len(self.names))

    def _explain(self, row: np.ndarray) -> np.ndarray:
        differs = (self._starts != row) & ~(np.isnan(self._starts) & np.isnan(row))
        differs = np.logical_or.reduceat(differs, np.cumsum([0, *self._widths[:-1]]), axis=1)
        # A step that changes nothing needs no prediction.
        walk, step = np.nonzero(np.take_along_axis(differs, self._order, axis=1))
        after, rows = np.empty(len(walk)), 1 + BLOCK_CELLS // len(row)
        for start in range(0, len(walk), rows):
            block = slice(start, start + rows)
            taken = self._turn[walk[block]] <= step[block, None]
            after[block] = self._log_odds(np.where(taken, row, self._starts[walk[block]]))
        before = np.where(np.diff(walk, prepend=-1), self._start_log_odds[walk], np.roll(after, 1))
        return np.bincount(self._order[walk, step], after - before, len(self.names)) / len(self._order)

    def _log_odds(self, matrix: np.ndarray) -> np.ndarray:
        risk = np.clip(self._function.of_matrix(matrix), _FLOOR, 1 - _FLOOR)
        return np.log(risk) - np.log1p(-risk)


def _quantiles(values: np.ndarray) -> tuple[float | None, ...]:
    seen = values[~np.isnan(values)]
    count = round(BACKGROUND_ROWS * len(seen) / len(values))
    if not count:
        return (None,) * BACKGROUND_ROWS
    # An extreme would be one patient's value.
    tail = min(MIN_LEVEL_COUNT / len(seen), 0.5)
    points = np.quantile(seen, np.clip((np.arange(count) + 0.5) / count, tail, 1 - tail), method="nearest")
    digits = digits_for(np.ptp(points) or abs(points[0]))
    return (*points.round(digits).tolist(), *[None] * (BACKGROUND_ROWS - count))


def _levels(values: np.ndarray, common: tuple[str, ...]) -> tuple[str | None, ...]:
    named = [*common, None]
    shares = np.cumsum([np.mean(values == level) for level in named])
    return tuple([*named, _OTHER][place] for place in np.searchsorted(shares, _MIDPOINTS))
