"""Finds and opens the MLflow store, and the local folder that goes with it."""

import hashlib
import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote, urlsplit

from filelock import FileLock
from mlflow.exceptions import MlflowException

from prognos.config.workspace import CALLER, Workspace
from prognos.errors import InputError, machine_faults
from prognos.tracking.claims import Claim, close_abandoned
from prognos.tracking.client import Client, redact
from prognos.tracking.database import SQLITE, create, follow_move

# It announces each new database, and prints a traceback for each error that it also raises.
logging.getLogger("mlflow.store.db.utils").setLevel(logging.CRITICAL)


class Store:
    def __init__(self, workspace: Workspace, started_with: str | None = None) -> None:
        """`started_with` is the store that MLflow has chosen, where that is not the environment's."""
        settings, given = workspace.tracking(), started_with or os.environ.get("MLFLOW_TRACKING_URI", "")
        self.uri = _choose_uri(given, settings.uri, workspace.root)
        database = Path(self.uri.removeprefix(SQLITE)) if self.uri.startswith(SQLITE) else None
        self.home = database.parent if database else Path(os.environ.get(CALLER, workspace.root)).resolve()
        self._artifacts = _located(settings.artifacts, workspace.root) or (
            str(self.home / "mlruns") if database else None
        )
        self._name = database.name if database else hashlib.sha256(redact(self.uri).encode()).hexdigest()[:16]
        try:
            if database:
                self._prepare(database)
            self.client = Client(self.uri)
            self.client.search_registered_models(max_results=1)
            self.close_abandoned()
        except (MlflowException, OSError, sqlite3.Error) as error:
            raise InputError(f"Cannot open the tracking store {redact(self.uri)}: {redact(str(error))}") from None

    def _prepare(self, database: Path) -> None:
        with machine_faults(), self.lock("store"):
            if not database.exists():
                create(database, self.local())
            follow_move(database, adopt=True)

    def claim(self, experiment: str) -> Claim:
        return Claim(self.local("running", self._name), experiment)

    def close_abandoned(self) -> None:
        """Ends as KILLED the runs that a dead process of this workspace left RUNNING."""
        close_abandoned(self.client, self.local("running", self._name))

    def local(self, *parts: str) -> Path:
        """A folder for what must stay out of the store and out of git: it may hold data on single patients."""
        root = self.home / ".prognos"
        if not root.exists():
            root.mkdir(mode=0o700, parents=True, exist_ok=True)
            (root / ".gitignore").write_text("*\n")
        folder = root.joinpath(*parts)
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def lock(self, name: str) -> FileLock:
        return FileLock(self.local("locks") / f"{name}.lock", is_singleton=True)

    def experiment(self, project: str) -> str:
        if (found := self.client.get_experiment_by_name(project)) is None:
            location = self._artifacts and f"{self._artifacts}/{project}"
            with unless_it_exists():
                self.client.create_experiment(project, location, {"mlflow.experimentKind": "custom_model_development"})
            found = self.client.get_experiment_by_name(project)
        if found.lifecycle_stage != "active":
            restore = f"mlflow experiments restore -x {found.experiment_id}"
            raise InputError(f"The experiment '{project}' was deleted. Restore it: {restore}")
        return found.experiment_id

    def runs_page(self, experiment: str | None = None, port: int = 5000) -> str:
        """Without `workflowType`, MLflow opens on its GenAI page."""
        base = redact(self.uri).rstrip("/") if self.is_server else f"http://127.0.0.1:{port}"
        page = f"experiments/{experiment}/runs" if experiment else "experiments"
        return f"{base}/#/{page}?workflowType=machine_learning"

    @property
    def is_server(self) -> bool:
        return self.uri.startswith(("http://", "https://"))

    def latest_experiment(self) -> str | None:
        found = self.client.search_experiments(order_by=["creation_time DESC"])
        return next((each.experiment_id for each in found if each.name != "Default"), None)


@contextmanager
def unless_it_exists() -> Iterator[None]:
    """Another process, perhaps on another machine, may have just made the same thing."""
    try:
        yield
    except MlflowException as error:
        if error.error_code != "RESOURCE_ALREADY_EXISTS":
            raise


def _choose_uri(given: str, configured: str | None, root: Path) -> str:
    from_environment = _absolute(_without_login(given), Path())
    configured = _absolute(configured, root)
    if from_environment and configured and from_environment.rstrip("/") != configured.rstrip("/"):
        raise InputError(
            f"mlruns_config/tracking.yaml names {redact(configured)}, but this command was started with "
            f"{redact(from_environment)}. To use the former: MLFLOW_TRACKING_URI={redact(configured)} mlflow run ."
        )
    return from_environment or configured or f"{SQLITE}{root.resolve() / 'mlflow.db'}"


def _without_login(uri: str) -> str:
    """MLflow repeats a server's address in its errors and links, so a login moves to MLflow's own variables."""
    if uri.startswith("http") and (parts := urlsplit(uri)).username and parts.password:
        os.environ["MLFLOW_TRACKING_USERNAME"] = unquote(parts.username)
        os.environ["MLFLOW_TRACKING_PASSWORD"] = unquote(parts.password)
        return redact(uri)
    return uri


def _absolute(uri: str | None, root: Path) -> str | None:
    if uri and uri.startswith(SQLITE):
        return f"{SQLITE}{(root / uri.removeprefix(SQLITE)).resolve()}"
    return uri


def _located(place: str | None, root: Path) -> str | None:
    return place if place is None or ":/" in place else str((root / place).resolve())
