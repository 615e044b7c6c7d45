"""`mlflow run` for a prognos workspace: it works without conda, and its own run is closed if it is killed.

MLflow offers no setting for these, so this leans on internals: pyproject.toml caps MLflow, and tests run the command.
"""

import logging
import os
import shutil
import sys
from pathlib import Path
from typing import Any

from mlflow.exceptions import ExecutionException
from mlflow.projects.backend.local import LocalBackend
from mlflow.projects.utils import MLFLOW_LOCAL_BACKEND_RUN_ID_CONFIG as RUN_ID
from mlflow.projects.utils import fetch_and_validate_project, get_or_create_run

from prognos.config.workspace import CALLER, Workspace
from prognos.errors import PrognosError

# Held until this process ends.
_claims: list[object] = []


class Launcher(LocalBackend):
    def run(
        self, uri: str, entry_point: str, params: Any, version: Any, config: Any, tracking_uri: str, experiment: str
    ) -> Any:
        folder = fetch_and_validate_project(uri, version, entry_point, params)
        project = Path(folder) / "MLproject"
        if not (project.is_file() and b"prognos.cli.mlproject" in project.read_bytes()):
            return super().run(uri, entry_point, params, version, config, tracking_uri, experiment)
        from prognos.tracking.store import Store

        if not Path(uri).is_dir():
            os.environ[CALLER] = str(Path.cwd())
        _choose_environment(config)
        try:
            store = Store(Workspace(Path(folder)), tracking_uri)
        except PrognosError as error:
            raise ExecutionException(str(error)) from None
        _claims.append(claim := store.claim(experiment))
        run = get_or_create_run(config.get(RUN_ID), uri, experiment, folder, version, entry_point, params)
        for tag in claim.tags.items():
            store.client.set_tag(run.info.run_id, *tag)
        config[RUN_ID] = run.info.run_id
        return super().run(folder, entry_point, params, None, config, tracking_uri, experiment)


def _choose_environment(config: dict[str, Any]) -> None:
    has_conda = shutil.which("conda") or os.environ.get("CONDA_EXE") or os.environ.get("MLFLOW_CONDA_HOME")
    if config["ENV_MANAGER"] is None and not has_conda:
        config["ENV_MANAGER"] = "local"
    if config["ENV_MANAGER"] == "local":
        # The entry point says `python`, and this environment may not have been activated.
        os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        logging.getLogger("mlflow.projects").setLevel(logging.WARNING)
