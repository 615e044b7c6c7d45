"""The exported calculation, from checked columns to risks."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from prognos.config.expression import Columns
from prognos.methods.runtime import open_session
from prognos.model.encoder import Encoder

# So many fit in a processor's cache, whatever the number of columns.
_CELLS_AT_ONCE = 100_000


@dataclass(frozen=True)
class RiskFunction:
    encoder: Encoder
    graph: bytes

    def __call__(self, columns: Columns) -> np.ndarray:
        return _joined([self.of_matrix(matrix) for matrix in self.encoder.blocks(columns)])

    def of_matrix(self, matrix: np.ndarray) -> np.ndarray:
        step, run = 1 + _CELLS_AT_ONCE // matrix.shape[1], self.session.run
        return _joined(
            [run(None, {"predictors": matrix[at : at + step]})[0][:, 0] for at in range(0, len(matrix), step)]
        )

    @cached_property
    def session(self) -> Any:
        return open_session(self.graph)

    def __reduce__(self) -> tuple[type, tuple[Encoder, bytes]]:
        return RiskFunction, (self.encoder, self.graph)


def _joined(parts: list[np.ndarray]) -> np.ndarray:
    return parts[0] if len(parts) == 1 else np.concatenate([np.empty(0), *parts])
