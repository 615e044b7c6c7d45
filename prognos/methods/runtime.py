"""ONNX Runtime, set up alike for trying a graph and for serving it."""

from typing import Any

import onnxruntime


def open_session(graph: bytes) -> Any:
    options = onnxruntime.SessionOptions()
    # With more threads, trees are summed in an order that depends on the size of the batch.
    options.intra_op_num_threads = 1
    # An error is raised as well, and needs no line in the log.
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
