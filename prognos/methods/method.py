"""What a protocol needs to know of an estimator, and how one is found by name."""

import pkgutil
import runpy
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

import numpy as np
from sklearn.base import BaseEstimator, clone, is_classifier

from prognos.errors import InputError, suggest
from prognos.methods.graph import Graph, convert
from prognos.methods.runtime import open_session


@dataclass(frozen=True)
class Method:
    estimator: BaseEstimator
    """Unfitted, with good default settings. It sees a float matrix."""
    space: Mapping[str, Any] = field(default_factory=dict)
    """For each parameter, a list of choices or `{"low":, "high":, "log":}`."""
    export: Callable[[Graph, Any, str], str] | None = convert
    """Adds the fitted estimator to a graph. None for one that needs its training rows: it is compared, never saved."""
    bagged: bool = False
    """Average the inner folds' models in place of fitting once more."""


def find_method(kind: Literal["learners", "steps"], name: str, workspace: Path) -> Method:
    """The METHOD of the workspace's `methods/NAME.py`, or else of the built-in module of that name."""
    own = {path.stem: path for path in workspace.glob("methods/*.py")}
    if name in own:
        method = runpy.run_path(str(own[name])).get("METHOD")
        if not isinstance(method, Method):
            raise InputError(f"{own[name]} must define METHOD = Method(estimator).")
        return method
    built_in = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent / kind)])]
    if name not in built_in:
        raise InputError(f"'{name}' is not among the {kind}. {suggest(name, [*built_in, *own])}")
    return import_module(f"prognos.methods.{kind}.{name}").METHOD


def converts(estimator: BaseEstimator) -> bool:
    """Whether skl2onnx exports it faithfully and without its training rows, tried on synthetic ones."""
    X = np.random.default_rng(0).random((60, 4))
    graph = Graph(X.shape[1])
    try:
        with warnings.catch_warnings(action="ignore"):
            fitted = clone(estimator).fit(X, (X[:, 0] + X[::-1, 1] > 1).astype(int))
            expected = fitted.predict_proba(X)[:, [1]] if is_classifier(fitted) else fitted.transform(X)[:, [0]]
            saved = graph.finish(graph.columns(convert(graph, fitted, graph.input), [0]))
        (found,) = open_session(saved).run(None, {graph.input: X})
    except Exception:  # noqa: BLE001  A user's estimator, and its converter, may fail in any way.
        return False
    # A scaler may keep each column's two extremes.
    held = [sum(value.tobytes() in saved for value in X.astype(kind).ravel()) for kind in (np.float32, np.float64)]
    return np.allclose(found, expected, atol=1e-5) and max(held) <= 2 * X.shape[1]
