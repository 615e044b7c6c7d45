"""Turns a fitted ensemble into the form that is saved, and proves that it gives the same risks."""

import numpy as np
import pandas as pd

from prognos.errors import PrognosError
from prognos.methods.graph import Graph
from prognos.model.function import RiskFunction
from prognos.search.ensemble import Ensemble
from prognos.search.folds import MEMBER_FLOOR, Fitted
from prognos.tables.arrays import to_arrays

CHECKED_ROWS = 2000
# Trees are summed in single precision.
TOLERANCE = 1e-5


def export(ensemble: Ensemble, predictors: pd.DataFrame) -> RiskFunction:
    function = RiskFunction(ensemble.encoder, _graph(ensemble))
    columns = to_arrays(predictors.iloc[:CHECKED_ROWS], predictors.columns)
    gap = np.abs(function(columns) - ensemble.risk_and_raw(columns)[0]).max()
    if not gap <= TOLERANCE:
        members = ", ".join(member.name for member in ensemble.members)
        raise PrognosError(f"The export of {members} differs from the fitted model by {gap:.2g}, so it was not kept.")
    return function


def _graph(ensemble: Ensemble) -> bytes:
    graph = Graph(len(ensemble.encoder.labels))
    outputs: dict[int, str] = {}

    def add(fitted: Fitted, x: str) -> str:
        """A step that several members share is added once."""
        if id(fitted) not in outputs:
            assert fitted.step.method.export is not None
            outputs[id(fitted)] = fitted.step.method.export(graph, fitted.estimator, x)
        return outputs[id(fitted)]

    risks, coefficients = [], []
    for member in ensemble.members:
        for chain in member.chains:
            x = graph.input
            for fitted in (*chain.steps, chain.learner):
                x = add(fitted, x)
            risks.append(x)
            coefficients.append([member.coefficient / len(member.chains)])
    clipped = graph.op("Clip", graph.op("Concat", *risks, axis=1), MEMBER_FLOOR, 1 - MEMBER_FLOOR)
    log_odds = graph.op("Log", graph.op("Div", clipped, graph.op("Sub", 1.0, clipped)))
    total = graph.op("Add", graph.op("MatMul", log_odds, np.array(coefficients)), ensemble.intercept)
    return graph.finish(graph.op("Sigmoid", total))
