"""Collects fitted estimators into one ONNX graph, from a matrix of doubles to a column of risks."""

from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from sklearn.base import is_classifier

from prognos.methods.runtime import open_session

# Fixed, so that a saved model does not depend on the onnx release that wrote it.
OPSETS = {"": 18, "ai.onnx.ml": 3}
IR_VERSION = 8


class Graph:
    input = "predictors"

    def __init__(self, width: int) -> None:
        self._width = width
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: str | np.ndarray | float, **attributes: Any) -> str:
        """Adds an operator and returns its output's name. Inputs other than names become constants."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        return self.add(helper.make_node(kind, names, [], **attributes))

    def add(self, node: onnx.NodeProto) -> str:
        node.output.append(f"v{len(self._nodes)}")
        self._nodes.append(node)
        return node.output[0]

    def columns(self, x: str, indices: Any) -> str:
        return self.op("Gather", x, np.asarray(indices, dtype=np.int64), axis=1)

    def double(self, x: str) -> str:
        return self.op("Cast", x, to=TensorProto.DOUBLE)

    def inline(self, model: onnx.ModelProto, x: str) -> str:
        """Adds a whole one-input model, and returns its last output."""
        part = onnx.compose.add_prefix(model, f"m{len(self._nodes)}_").graph
        self._nodes += [helper.make_node("Identity", [x], [part.input[0].name]), *part.node]
        self._constants += part.initializer
        return part.output[-1].name

    def finish(self, risk: str) -> bytes:
        graph = helper.make_graph(
            self._nodes,
            "risk",
            [helper.make_tensor_value_info(self.input, TensorProto.DOUBLE, [None, self._width])],
            [helper.make_tensor_value_info(risk, TensorProto.DOUBLE, [None, 1])],
            self._constants,
        )
        opsets = [helper.make_opsetid(domain, version) for domain, version in OPSETS.items()]
        return helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION).SerializeToString()

    def _constant(self, value: np.ndarray | float) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(value), f"c{len(self._constants)}"))
        return self._constants[-1].name


def convert(graph: Graph, estimator: Any, x: str) -> str:
    """The export of any scikit-learn estimator that skl2onnx knows."""
    from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidGraph, NotImplemented

    try:
        model = _converted(estimator, np.float64)
    except (Fail, InvalidGraph, NotImplemented, RuntimeError):
        # Some converters and some operators know single precision only.
        model, x = _converted(estimator, np.float32), graph.op("Cast", x, to=TensorProto.FLOAT)
    output = graph.double(graph.inline(model, x))
    return graph.columns(output, [1]) if is_classifier(estimator) else output


def _converted(estimator: Any, precision: type) -> onnx.ModelProto:
    """Raises if the runtime cannot load the result."""
    from skl2onnx import to_onnx

    example = np.zeros((1, estimator.n_features_in_), dtype=precision)
    options = {"zipmap": False} if is_classifier(estimator) else None
    model = to_onnx(estimator, example, options=options, target_opset=OPSETS)
    open_session(model.SerializeToString())
    return model
