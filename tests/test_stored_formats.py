"""A synthetic workspace as format 1 stored it. The archive is never made again: a later format adds its own."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import prognos
from tests.processes import command

ARCHIVE = Path(__file__).parent / "fixtures/format-1.zip"


@pytest.fixture
def stored(tmp_path):
    shutil.unpack_archive(ARCHIVE, tmp_path)
    return tmp_path


def test_each_version_gives_the_risks_that_it_gave(stored):
    expected = pd.read_csv(stored / "expected.csv")
    versions = [name for name in expected if "/" in name]
    assert len(versions) == 3
    for version in versions:
        risk = prognos.load(version, workspace=stored).predict(expected)["risk"]
        assert risk.notna().sum() > 40
        np.testing.assert_allclose(risk, expected[version], atol=1e-6)


def test_mlflow_gives_them_too(stored):
    script = (
        "import mlflow, pandas; model = mlflow.pyfunc.load_model('models:/ward.death@champion');"
        "print(model.predict(pandas.read_csv('expected.csv')[['age', 'marker', 'ward']])['risk'].to_json())"
    )
    ran = command(stored, "python", "-c", script)
    assert ran.returncode == 0, ran.stderr
    risks = np.array([*json.loads(ran.stdout).values()], dtype=float)
    np.testing.assert_allclose(risks, pd.read_csv(stored / "expected.csv")["ward.death/1"], atol=1e-6)


def test_its_study_suite_history_and_evidence_still_work(stored, cli):
    assert cli(stored, "check").status == 0
    history = cli(stored, "history", "ward.death", "--json").json["history"]
    assert [each["action"] for each in history] == ["promoted", "forced", "rolled back"]
    trained_on = cli(stored, "evaluate", "ward.death", "projects/ward/patients.csv")
    assert trained_on.status == 2 and "the model was trained on them" in trained_on.err
    (result,) = cli(stored, "run", "--protocol=quick", "--jobs=1", "--trials=0", "--json").json["outcomes"]
    assert result["version"] == 4 and result["criteria"][-1]["name"] == "better"


@pytest.mark.parametrize(
    ("file", "arguments"),
    [
        ("projects/ward/study.yaml", ["check"]),
        ("protocols/quick.yaml", ["run", "--protocol=quick"]),
        ("mlruns_config/tracking.yaml", ["models"]),
        ("mlruns_config/promotion.yaml", ["run"]),
        ("serving/service.yaml", ["serve"]),
    ],
)
def test_a_file_from_a_newer_release_is_refused_by_name(stored, cli, file, arguments):
    (stored / file).write_text("format: 2\nsomething_new: true\n")
    ran = cli(stored, *arguments)
    assert ran.status == 2 and f"{file} has format 2" in ran.err


def test_a_model_from_a_newer_release_is_refused_by_name(stored, cli):
    for file in stored.glob("mlruns/**/model.json"):
        file.write_text('{"format": 2}')
    ran = cli(stored, "predict", "ward.death", "expected.csv", "--out", "risks.csv")
    assert ran.status == 2 and "ward.death/1 has format 2" in ran.err
