"""What prognos adds to MLflow's own commands. MLflow loads this module in every process.

`mlflow run` gets our launcher, any command follows a moved store, and importing prognos turns telemetry off.
"""

import os
import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import Any

from mlflow.tracking.context.abstract_context import RunContextProvider
from mlflow.utils.import_hooks import register_post_import_hook

from prognos.tracking.database import SQLITE, follow_move


class Plugin(RunContextProvider):
    """Adds no context. This kind of plugin is merely one that MLflow loads early enough."""

    def __init__(self) -> None:
        register_post_import_hook(_replace_local_backend, "mlflow.projects.backend.loader", overwrite=False)
        database = Path((os.environ.get("MLFLOW_TRACKING_URI") or "mlflow.db").removeprefix(SQLITE))
        # A store that is unfinished, or that cannot be written, is for MLflow to report.
        with suppress(OSError, sqlite3.Error):
            if database.is_file():
                follow_move(database.resolve(), adopt=False)

    def in_context(self) -> bool:
        return False

    def tags(self) -> dict[str, str]:
        return {}


def _replace_local_backend(loader: Any) -> None:
    from prognos.tracking.launcher import Launcher

    loader.MLFLOW_BACKENDS["local"] = Launcher
