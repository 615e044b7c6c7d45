"""What a workspace's store holds, read without prognos mending it."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from mlflow import MlflowClient

import prognos
from tests.synthetic import lay_workspace, patients


def client_of(root):
    return MlflowClient(*[f"sqlite:///{root}/mlflow.db"] * 2)


def query(root, sql):
    """Quick enough to poll. It never creates the store."""
    if not (root / "mlflow.db").exists():
        return []
    with closing(sqlite3.connect(root / "mlflow.db", timeout=20)) as connection:
        return connection.execute(sql).fetchall()


def contents(root):
    return {path.relative_to(root): path.is_file() and path.read_bytes() for path in root.rglob("*")}


def saved_work(root):
    """Safe to poll: unlike Path.glob, os.walk passes over a folder that the run has just removed."""
    return [Path(folder, name) for folder, _, names in os.walk(root / ".prognos/work") for name in names]


def lay_two_outcomes(root):
    frame = patients()
    frame["stayed"] = frame["died"].where(frame.index % 3 > 0, frame["age"] > 80).astype(int)
    return lay_workspace(root, frame, outcomes={"death": {"column": "died"}, "stay": {"column": "stayed"}})


def end_state(root):
    """All that must be the same however a run was stopped, shared out or resumed."""
    client = client_of(root)
    state = {"running": query(root, "SELECT name FROM runs WHERE status = 'RUNNING'")}
    state["caches"] = list(root.glob(".prognos/work/*/*"))
    for version in client.search_model_versions():
        run, name = client.get_run(version.run_id), f"{version.name}/{version.version}"
        trials = client.search_runs([run.info.experiment_id], f"tags.`mlflow.parentRunId` = '{version.run_id}'")
        state[name] = {
            "stage": version.current_stage,
            "tags": version.tags,
            "status": run.info.status,
            "metrics": run.data.metrics,
            "trials": sorted((each.info.run_name, each.data.metrics.get("cv_log_loss", 0)) for each in trials),
            "files": {each.path for each in client.list_artifacts(version.run_id)},
            "evidence": (root / f".prognos/evidence/{version.run_id}.parquet").read_bytes(),
            "risks": prognos.load(name, workspace=root).predict(patients(50, seed=9))["risk"].dropna().tolist(),
        }
    return state
