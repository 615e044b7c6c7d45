"""The code that a result depends on."""

import hashlib
from importlib.metadata import version
from pathlib import Path

import xgboost

from prognos import __version__

_LIBRARIES = "gplearn", "imbalanced-learn", "numpy", "optuna", "pandas", "scikit-learn", "scipy"


def code_versions() -> dict[str, str]:
    """That of prognos includes a hash of its source, since a checkout changes under one version number."""
    source = hashlib.sha256()
    for file in sorted(Path(__file__).parent.parent.rglob("*.py")):
        source.update(file.read_text("utf-8").encode())
    ours = f"{__version__}+{source.hexdigest()[:8]}"
    return {"prognos": ours, "xgboost": xgboost.__version__} | {name: version(name) for name in _LIBRARIES}
