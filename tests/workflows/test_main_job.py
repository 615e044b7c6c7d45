"""The bare `mlflow run .`, on the example project."""

import shutil
import subprocess

import pytest
from playwright.sync_api import expect

from tests.processes import NO_CONDA, ROOT, as_mlproject, command, server
from tests.stores import client_of
from tests.synthetic import lay_workspace, patients

pytestmark = pytest.mark.xdist_group("elderly")


def mlflow_run(folder, *arguments):
    return command(folder, "mlflow", "run", ".", *arguments, **NO_CONDA)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("elderly")
    for name in "projects", "validation", "mlruns_config", "serving":
        shutil.copytree(ROOT / name, root / name)
    ran = mlflow_run(as_mlproject(root), "-P", "outcome=death")
    assert ran.returncode == 0, ran.stderr
    assert "INFO" not in ran.stderr and "Warning" not in ran.stderr
    return root


def test_death_reaches_production_with_its_evidence(folder):
    client = client_of(folder)
    version = client.get_model_version_by_alias("elderly.death", "champion")
    run = client.get_run(version.run_id)
    assert (version.current_stage, version.tags["validation"]) == ("Production", "internal only")
    assert 0.77 < run.data.metrics["auroc"] < 0.82
    trials = client.search_runs([run.info.experiment_id], "tags.origin = 'sampler'")
    assert len(trials) >= 10
    assert {trial.data.tags["mlflow.parentRunId"] for trial in trials} == {version.run_id}
    assert client.search_runs(["0"], "tags.`run.death` != ''")[0].data.tags["run.death"] == version.run_id
    files = {each.path for each in client.list_artifacts(version.run_id)}
    assert files >= {"report.html", "validation.json", "study.yaml", "protocol.yaml", "model"}


def test_an_entry_point_passes_empty_and_spaced_values(folder):
    ran = mlflow_run(folder, "-e", "promote", "-P", "model=elderly.death/1", "-P", "force=true", "-P", "reason=a 'b'")
    assert ran.returncode == 0, ran.stderr
    assert "already in Production" in ran.stdout


def test_the_printed_link_opens_on_the_runs(folder, page):
    with server(folder, "prognos", "ui", "--no-browser") as client:
        page.goto(f"{client.base_url}/#/experiments/1/runs?workflowType=machine_learning")
        expect(page.get_by_role("link", name="death", exact=True)).to_be_visible()


def test_a_git_url_keeps_its_runs_and_models_once_the_clone_is_gone(tmp_path):
    source, caller, clones = lay_workspace(tmp_path / "source"), tmp_path / "caller", tmp_path / "clones"
    as_mlproject(source)
    author = "-c", "user.name=test", "-c", "user.email=test@example.org"
    for step in (
        ["init"],
        ["add", "."],
        [*author, "commit", "-m", "A synthetic study"],
        ["clone", "--bare", ".", "../s.git"],
    ):
        subprocess.run(["git", *step], cwd=source, check=True, capture_output=True)
    caller.mkdir(), clones.mkdir()
    # MLflow clones only what is not a folder, and git adds the suffix.
    url = (tmp_path / "s").as_uri()
    patients(9).to_csv(caller / "new.csv", index=False)
    for arguments in (
        ["-P", "trials=0"],
        ["-e", "predict", "-P", "model=ward.death", "-P", "file=new.csv", "-P", "out=risks.csv"],
    ):
        ran = command(caller, "mlflow", "run", url, *arguments, **NO_CONDA, TMPDIR=str(clones))
        assert ran.returncode == 0, ran.stderr
        shutil.rmtree(clones)
        clones.mkdir()
    assert (caller / "risks.csv").exists() and list(caller.glob(".prognos/evidence/*"))
    assert list(caller.glob("mlruns/ward/*/artifacts/report.html"))
