"""From a patient table to a calibrated risk model in production, on MLflow."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from prognos.methods.method import Method
    from prognos.search.classifier import RiskClassifier
    from prognos.workflows.predict import load
    from prognos.workflows.run import run

__version__ = "0.1.0"
__all__ = ["Method", "RiskClassifier", "load", "run"]

# These libraries read their switches when they are imported, so they are set before anything else.
os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
os.environ.setdefault("MLFLOW_MODEL_CATALOG_URI", "")
os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
# By its own defaults, MLflow waits four minutes for a server that has gone. This rides out a restart of 15 seconds.
os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "4")
os.environ.setdefault("MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR", "1")
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("GX_ANALYTICS_ENABLED", "false")

_HOMES = {
    "Method": "methods.method",
    "RiskClassifier": "search.classifier",
    "load": "workflows.predict",
    "run": "workflows.run",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'prognos' has no attribute {name!r}")
    return getattr(import_module(f"prognos.{_HOMES[name]}"), name)
