"""A RiskModel as an MLflow model. It carries the code that it needs, so it loads where prognos is not installed."""

import platform
import shutil
import warnings
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import mlflow.pyfunc
import pandas as pd
from mlflow.models import ModelSignature
from mlflow.types.schema import AnyType, ColSpec, Schema

from prognos.model.risk_model import RiskModel

_REQUIREMENTS = ("mlflow", "numpy", "onnxruntime", "pandas", "pydantic", "ruamel.yaml")
_CODE = (
    "errors",
    "config/*",
    "model/*",
    "methods/runtime",
    "cohort/feature",
    "checks/rules",
    "tables/arrays",
    "tables/table",
    "stats/rounding",
    "tracking/flavour",
)


def save_mlflow_model(model: RiskModel, folder: Path) -> None:
    # MLflow's own column types refuse whole numbers for a double and echo refused values. The contract checks types.
    signature = ModelSignature(
        inputs=Schema([ColSpec(AnyType(), name) for name in model.inputs]),
        outputs=Schema([ColSpec("double", "risk"), ColSpec("string", "warnings"), ColSpec("string", "reason")]),
    )
    pinned = [f"{name}=={version(name)}" for name in _REQUIREMENTS]
    with TemporaryDirectory() as scratch, warnings.catch_warnings():
        # An example would be a patient's row.
        warnings.filterwarnings("ignore", ".*An input example was not provided", UserWarning)
        data, code = Path(scratch) / "risk_model", Path(scratch) / "prognos"
        model.save(data)
        _copy_code(code)
        mlflow.pyfunc.save_model(
            str(folder),
            loader_module=__name__,
            data_path=str(data),
            code_paths=[str(code)],
            signature=signature,
            conda_env={
                "channels": ["conda-forge"],
                "dependencies": [f"python={platform.python_version()}", "pip", {"pip": pinned}],
            },
        )


def _copy_code(target: Path) -> None:
    package = Path(__file__).parent.parent
    for file in (file for pattern in _CODE for file in package.glob(f"{pattern}.py")):
        copy = target / file.relative_to(package)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
        shutil.copyfile(file.with_name("__init__.py"), copy.with_name("__init__.py"))


class _Flavour:
    def __init__(self, model: RiskModel) -> None:
        self._model = model

    def predict(self, model_input: pd.DataFrame, params: Any = None) -> pd.DataFrame:
        answers = self._model.predict(model_input)
        if answers["risk"].hasnans:
            # MLflow would write NaN, which is not JSON.
            answers["risk"] = answers["risk"].astype(object).where(answers["risk"].notna(), None)
        return answers


def _load_pyfunc(path: str) -> _Flavour:
    return _Flavour(RiskModel.load(Path(path)))
