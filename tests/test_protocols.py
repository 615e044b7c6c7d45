"""The papers' protocols, run whole, and the manual's own example."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest

import prognos
from prognos.config.workspace import Workspace
from prognos.tracking.store import Store
from prognos.workflows.progress import Progress
from tests.processes import ROOT
from tests.synthetic import lay_workspace, patients, write_yaml

PAPERS = ["framingham", "heart-failure", "claims-mortality", "frailty", "elderly-mortality"]
FEWER = {"repeated_runs": {"runs": 2}, "odds_ratios": {"bootstraps": 2}}
MANUAL = ROOT / "docs/protocols.md"


class Notes(Progress):
    def __init__(self):
        self.lines = []

    def note(self, text):
        self.lines.append(text)


def run_on_censored_study(root, paper, *, shuffled):
    """Categories, gaps, and a third of patients due to leave before the horizon."""
    frame, random = patients(600), np.random.default_rng(1)
    died = frame["died"].to_numpy()
    death = np.where(random.permutation(died) if shuffled else died, random.uniform(1, 365, len(frame)), np.inf)
    leaves = random.uniform(1, 1100, len(frame))
    frame = frame.assign(days=np.minimum(death, leaves), died=(death < leaves).astype(int))
    lay_workspace(root, frame, follow_up={"time": "days", "horizon": 365})
    # Fewer folds and runs, for time alone. Every arm and step stays.
    cheap = Workspace(root).protocol(paper).model_dump(mode="json", exclude_unset=True)
    cheap["search"]["folds"] = cheap["evaluation"]["folds"] = 2
    for analysis in cheap["analyses"]:
        analysis.setdefault("settings", {}).update(FEWER.get(analysis["method"], {}))
    if shuffled:
        cheap["analyses"] = []
    write_yaml(root / "protocols/cheap.yaml", cheap)
    notes = Notes()
    ran = prognos.run("ward", workspace=root, protocol="cheap", trials=0, repeats=1, jobs=1, progress=notes)
    assert not [line for line in notes.lines if "failed" in line]
    return ran.outcomes[0]


def arm_runs(root):
    store = Store(Workspace(root))
    runs = store.client.search_runs([store.experiment("ward")], "tags.kind = 'arm'")
    return {run.data.params["arm"]: run for run in runs}


@pytest.mark.parametrize("paper", PAPERS)
def test_a_protocol_learns_from_a_study_with_categories_gaps_and_censoring(tmp_path, paper):
    result = run_on_censored_study(tmp_path, paper, shuffled=False)
    assert result.metrics["auroc"] > 0.6
    written = {path.stem for path in (tmp_path / result.report).parent.iterdir()}
    assert {each.method for each in Workspace(tmp_path).protocol(paper).analyses} <= written
    assert {run.info.status for run in arm_runs(tmp_path).values()} == {"FINISHED"}
    risk = prognos.load("ward.death/1", workspace=tmp_path).predict(patients(50).assign(age=70))["risk"]
    assert risk.between(0, 1).all()


@pytest.mark.parametrize("paper", PAPERS)
def test_no_arm_beats_chance_on_shuffled_labels(tmp_path, paper):
    result = run_on_censored_study(tmp_path, paper, shuffled=True)
    assert not result.promoted
    arms = {name: run.data.metrics for name, run in arm_runs(tmp_path).items()}
    assert len(arms) >= 5
    for name, metrics in (arms | {"model": result.metrics}).items():
        # A constant risk has no interval, and so no allowance.
        error = (metrics.get("auroc_high", 0) - metrics.get("auroc_low", 0)) / (2 * 1.96)
        assert metrics["auroc"] <= 0.5 + 3 * error + 1e-9, name


def test_framingham_gives_the_published_odds_ratios(cli, tmp_path, public_data):
    assert cli(tmp_path, "init", "--example", "framingham").status == 0
    analysis = {"method": "odds_ratios", "settings": {"arm": "stepwise", "bootstraps": 0}}
    write_yaml(tmp_path / "protocols/ratios.yaml", {"extends": "framingham", "analyses": [analysis]})
    (result,) = prognos.run("framingham", workspace=tmp_path, protocol="ratios", repeats=1, jobs=1).outcomes
    report = tmp_path / result.report
    removed = ["currentSmoker", "BMI", "heartRate", "diaBP", "diabetes", "BPMeds", "totChol", "prevalentHyp"]
    assert list(pd.read_csv(report.with_name("removed_columns.csv"))["Column"]) == removed
    # From an independent unpenalised fit. Kong and Lin print those of male, age and prevalentStroke.
    expected = {
        "male": [1.626283, 1.344229, 1.967520],
        "age": [1.066915, 1.054597, 1.079377],
        "cigsPerDay": [1.021660, 1.013972, 1.029406],
        "prevalentStroke": [2.849160, 1.211914, 6.698256],
        "sysBP": [1.017210, 1.013229, 1.021208],
        "glucose": [1.007606, 1.004389, 1.010833],
    }
    table = pd.read_csv(report.with_name("odds_ratios.csv"), index_col="Column")
    assert table[["Odds ratio", "Low", "High"]].round(6).T.to_dict("list") == expected
    assert "all 4,240 rows" in report.read_text(encoding="utf-8")


def test_one_learners_failure_is_reported_and_the_run_goes_on(cli, tmp_path):
    lay_workspace(tmp_path, patients(400))
    # With no imputer, the discriminant meets the gaps.
    protocol = {"arms": {"fisher": "discriminant", "tree": "decision_tree"}, "evaluation": {"scheme": "holdout"}}
    write_yaml(tmp_path / "protocols/quick.yaml", protocol)
    ran = cli(tmp_path, "run", "ward", "--trials", 0, "--jobs", 1, "--json")
    assert ran.status == 0 and ran.json["outcomes"][0]["version"] == 1
    assert "fisher failed" in ran.err
    runs = arm_runs(tmp_path)
    assert (runs["fisher"].info.status, runs["tree"].info.status) == ("FAILED", "FINISHED")
    assert "auroc" not in runs["fisher"].data.metrics


def test_the_manuals_protocol_and_learner_run_as_written(cli, tmp_path):
    page = MANUAL.read_text(encoding="utf-8").partition("## Write a protocol")[2]
    files = re.findall(r"```\w+\n(# ((?:protocols|methods)/\S+)\n.*?)```", page, re.DOTALL)
    lay_workspace(tmp_path, patients(400))
    for text, name in files:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    commands = re.findall(r"^prognos (run .*)$", page, re.MULTILINE)
    assert len(files) == 3 and len(commands) == 2
    for command in commands:
        ran = cli(tmp_path, *shlex.split(command.replace("PROJECT", "ward")), "--jobs", 1)
        assert ran.status == 0 and "failed" not in ran.out + ran.err
    own = arm_runs(tmp_path)["bayes"].data
    assert own.params["saved"] == "True" and own.metrics["auroc"] > 0.6
