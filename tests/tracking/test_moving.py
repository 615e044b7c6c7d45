import shutil
import sys
from pathlib import PurePath

import pytest

import prognos
from tests.processes import command
from tests.stores import client_of, contents
from tests.synthetic import lay_workspace, patients, write_yaml


def risks(root):
    return prognos.load("ward.death/1", workspace=root).predict(patients(30, seed=2))["risk"].dropna().tolist()


def test_a_copy_keeps_everything_and_never_writes_to_the_original(trained, tmp_path, cli):
    before = contents(trained / "mlruns")
    copy = shutil.copytree(trained, tmp_path / "a copy, 100% é")
    patients(400, seed=7).to_csv(copy / "new.csv", index=False)
    assert cli(copy, "recalibrate", "ward.death", "new.csv", "--json").json["version"] == 2
    assert contents(trained / "mlruns") == before and len(client_of(trained).search_model_versions()) == 1
    assert risks(copy) == risks(trained)
    assert all(PurePath(run.info.artifact_uri).is_relative_to(copy) for run in client_of(copy).search_runs(["1"]))


@pytest.mark.parametrize("tracking", [{}, {"uri": "sqlite:///store/runs.db", "artifacts": "files"}])
def test_a_backup_is_restored_elsewhere_once_the_original_is_gone(tmp_path, tracking):
    write_yaml(lay_workspace(old := tmp_path / "old") / "mlruns_config/tracking.yaml", tracking)
    prognos.run(workspace=old, jobs=1, trials=0)
    expected, backup = risks(old), shutil.make_archive(tmp_path / "backup", "zip", old)
    shutil.rmtree(old)
    shutil.unpack_archive(backup, new := tmp_path / "deeper/new")
    assert risks(new) == expected
    (result,) = prognos.run(workspace=lay_workspace(new, patients(3000)), jobs=1, trials=0).outcomes
    assert "better" in [criterion.name for criterion in result.criteria] and result.promoted
    assert not old.exists()


def test_mlflow_itself_finds_the_models_of_a_moved_workspace(trained, tmp_path):
    copy = shutil.copytree(trained, tmp_path / "moved")
    script = "import mlflow; print(mlflow.artifacts.download_artifacts('models:/ward.death@champion'))"
    (model,) = copy.glob("mlruns/*/*/artifacts/model")
    script += "; print(mlflow.MlflowClient().get_model_version_download_uri('ward.death', '1'))"
    ran = command(copy, sys.executable, "-c", script)
    assert ran.stdout.splitlines()[-1] == str(model), ran.stderr
