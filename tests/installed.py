"""What an installed prognos must do, away from its checkout. `.ci/install` runs this in the clean environment."""

import json
import os
import shutil
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
from processes import NO_CONDA, ROOT, command, server
from synthetic import patients

import prognos


def ran(folder, *words, **environment):
    done = command(folder, *words, **NO_CONDA | environment)
    assert done.returncode == 0 and "Warning:" not in done.stderr.replace("  Warning:", ""), done.stdout + done.stderr
    return done.stdout


def the_example_runs(folder, source):
    ran(folder, "prognos", "init", "--example", "elderly")
    assert source.removeprefix("git+") in (folder / "conda.yaml").read_text()
    assert "elderly.death/1: promoted" in ran(folder, "mlflow", "run", ".", "-P", "outcome=death")


def a_users_file_is_drafted(folder):
    patients().to_csv(folder / "ward.csv", index=False)
    drafted = json.loads(ran(folder, "prognos", "init", "ward.csv", "--outcome", "died", "--json"))
    assert drafted["gate"]["passed"] and drafted["predictors"] == ["age", "marker", "ward"]


def format_1_gives_its_risks(folder):
    shutil.unpack_archive(ROOT / "tests/fixtures/format-1.zip", folder)
    expected = pd.read_csv(folder / "expected.csv")
    for name in "ward.death/1", "ward.death/2", "ward.death/3":
        risk = prognos.load(name, workspace=folder).predict(expected)["risk"]
        np.testing.assert_allclose(risk, expected[name], atol=1e-6)


def a_model_serves_with_only_its_requirements(folder, workspace, uv):
    (model,) = workspace.glob("mlruns/elderly/*/artifacts/model")
    assert "prognos" not in (model / "requirements.txt").read_text()
    ran(folder, uv, "venv", "--python", sys.executable, "bare")
    ran(folder, uv, "pip", "install", "--python", "bare", "-r", model / "requirements.txt", PATH=os.environ["PATH"])
    ours = prognos.load("elderly.death", workspace=workspace)
    patient = dict.fromkeys(ours.inputs, 0) | {"age": 78, "bmi": 27, "hdl_last": 45, "sbp_last": 140, "fib4_last": 1}
    bare, serve = folder / "bare/bin", ("models", "serve", "-m", model, "--env-manager=local")
    quiet = {"MLFLOW_DISABLE_TELEMETRY": "true", "UVICORN_LOG_LEVEL": "warning"}
    with server(folder, bare / "mlflow", *serve, PATH=f"{bare}:/usr/bin:/bin", **quiet) as client:
        (answer,) = client.post("/invocations", json={"dataframe_records": [patient]}).json()["predictions"]
    assert answer["risk"] == ours.predict(pd.DataFrame([patient]))["risk"][0]


if __name__ == "__main__":
    assert not Path(prognos.__file__).is_relative_to(ROOT)
    example, own, stored, served = folders = [Path(name).resolve() for name in ("example", "own", "stored", "served")]
    for each in folders:
        each.mkdir()
    the_example_runs(example, sys.argv[2])
    a_users_file_is_drafted(own)
    format_1_gives_its_risks(stored)
    a_model_serves_with_only_its_requirements(served, example, sys.argv[1])
    libraries = ", ".join(
        f"{name} {version(name)}" for name in ("mlflow", "numpy", "onnxruntime", "pandas", "pydantic")
    )
    print(f"The installed prognos works on Python {sys.version.split()[0]}, with {libraries}.")
