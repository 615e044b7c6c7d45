"""From named columns to the float matrix that every method sees."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Self

import numpy as np

from prognos.config.expression import Columns
from prognos.config.section import Section

# A rarer level says too little, and its name could identify a patient.
MIN_LEVEL_COUNT = 5
MAX_LEVELS = 64
BLOCK_CELLS = 2_000_000


def common_levels(values: np.ndarray) -> list[str]:
    """The levels that are frequent enough to be kept, commonest first."""
    counts = Counter(values.tolist())
    counts.pop(None, None)
    return sorted((level for level, n in counts.items() if n >= MIN_LEVEL_COUNT), key=lambda v: (-counts[v], v))


class Category(Section):
    name: str
    levels: tuple[str, ...]
    """The first is the reference, and has no column."""
    pooled: bool
    """Whether other levels share a column. If not, they count as the reference."""
    complete: bool = False
    """Training met no other level, so nothing says that one is like the reference: it counts as unknown."""

    @cached_property
    def labels(self) -> list[str]:
        return [f"{self.name}={level}" for level in self.levels[1:]] + [f"{self.name}=(other)"] * self.pooled

    @cached_property
    def _codes(self) -> dict[str | None, float]:
        return {None: np.nan, **{level: float(code) for code, level in enumerate(self.levels)}}

    def transform(self, values: np.ndarray) -> np.ndarray:
        find, other = self._codes.get, np.nan if self.complete else len(self.levels) * self.pooled
        codes = np.array([find(value, other) for value in values.tolist()], dtype=float)[:, None]
        return np.where(np.isnan(codes), np.nan, codes == np.arange(1, len(self.labels) + 1))


class Encoder(Section):
    """Numbers pass through, categories become flags, and a missing value stays NaN."""

    numbers: tuple[str, ...]
    categories: tuple[Category, ...]

    @classmethod
    def fit(cls, columns: Columns) -> Self:
        numbers, categories = [], []
        for name, values in columns.items():
            if values.dtype != object:
                if not np.array_equal(values, np.full_like(values, values[0]), equal_nan=True):
                    numbers.append(name)
            elif levels := common_levels(values)[:MAX_LEVELS]:
                kept = {None, *levels}
                others = sum(value not in kept for value in values.tolist())
                pooled = others >= MIN_LEVEL_COUNT
                categories.append(Category(name=name, levels=tuple(levels), pooled=pooled, complete=not others))
        return cls(numbers=tuple(numbers), categories=tuple(each for each in categories if each.labels))

    @cached_property
    def labels(self) -> list[str]:
        return [*self.numbers, *(label for category in self.categories for label in category.labels)]

    def transform(self, columns: Columns) -> np.ndarray:
        parts = [category.transform(columns[category.name]) for category in self.categories]
        if self.numbers:
            parts.insert(0, np.array([columns[name] for name in self.numbers]).T)
        return np.ascontiguousarray(np.concatenate(parts, axis=1) if len(parts) > 1 else parts[0])

    def blocks(self, columns: Columns) -> Iterator[np.ndarray]:
        """The matrix in parts of a bounded size. There is always at least one."""
        rows, step = len(next(iter(columns.values()))), 1 + BLOCK_CELLS // len(self.labels)
        if rows <= step:
            yield self.transform(columns)
            return
        for start in range(0, rows, step):
            yield self.transform({name: values[start : start + step] for name, values in columns.items()})
