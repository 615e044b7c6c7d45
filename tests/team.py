"""A team's server on loopback: PostgreSQL, and MLflow over it with proxied artifacts and a login."""

import os
import secrets
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.processes import ROOT, free_port, server

PASSWORD = "synthetic-pass:w@rd/1"


@contextmanager
def postgresql():
    """Yields its PG variables."""
    initdb = shutil.which("initdb") or next(Path("/usr/lib/postgresql").glob("*/bin/initdb"), None)
    if not initdb:
        pytest.skip("PostgreSQL is not installed")
    # It refuses to run as root.
    user = "postgres" if os.geteuid() == 0 else None
    with TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        variables = {"PGHOST": "127.0.0.1", "PGPORT": str(free_port()), "PGUSER": "mlflow", "PGDATA": f"{folder}/data"}

        def call(program, *arguments):
            command = [Path(initdb).resolve().with_name(program), *arguments]
            subprocess.run(command, cwd=folder, env=os.environ | variables, user=user, check=True)

        call("initdb", "--username=mlflow", "--no-sync", "--encoding=UTF8", "--no-locale")
        call("pg_ctl", "start", "--log=log", f"--options=-k {folder} -h 127.0.0.1 -F")
        try:
            call("createdb", "mlflow")
            yield variables
        finally:
            call("pg_ctl", "stop", "--mode=immediate")


@contextmanager
def team_server(folder):
    """Yields the variables of two users, neither of them the administrator."""
    settings = {
        "MLFLOW_AUTH_CONFIG_PATH": str(ROOT / "mlruns_config/server.ini"),
        "MLFLOW_AUTH_ADMIN_PASSWORD": (admin := secrets.token_hex()),
        "MLFLOW_FLASK_SERVER_SECRET_KEY": secrets.token_hex(),
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        "UVICORN_LOG_LEVEL": "warning",
    }
    command = (
        "mlflow",
        "server",
        "--app-name=basic-auth",
        "--backend-store-uri=postgresql+psycopg:///mlflow",
        "--workers=1",
    )
    with (
        postgresql() as variables,
        server(folder, *command, "--artifacts-destination", folder, **variables, **settings) as client,
    ):
        users = []
        for name in "researcher", "colleague":
            account = {"username": name, "password": PASSWORD}
            client.post("/api/2.0/mlflow/users/create", json=account, auth=("admin", admin)).raise_for_status()
            login = {"MLFLOW_TRACKING_USERNAME": name, "MLFLOW_TRACKING_PASSWORD": PASSWORD}
            users.append({"MLFLOW_TRACKING_URI": str(client.base_url), **login})
        yield users
