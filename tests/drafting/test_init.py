import subprocess

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from prognos.config.workspace import Workspace
from tests.stores import contents
from tests.synthetic import patients

N = 400


@pytest.fixture
def ward(tmp_path):
    """A folder with a synthetic table, ward.csv, in which `marker` gives death away."""
    rng = np.random.default_rng(0)
    died = rng.random(N) < 0.3
    admitted = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 300, N), "D")
    months = rng.integers(1, 60, N)
    seen = admitted + pd.to_timedelta(months * 30, "D")
    columns = {
        "Patient ID": [f"{n // 2:05}" for n in range(N)],
        "dob": admitted - pd.to_timedelta(rng.integers(15_000, 30_000, N), "D"),
        "admitted": admitted,
        "seen": seen,
        "died_on": seen.where(died),
        "sbp": rng.normal(130, 15, N).round(),
        "weight [kg]": rng.normal(80, 9, N).round(1),
        "marker": died * 5 + rng.normal(size=N),
        "followup": months,
        "died": np.where(died, "Yes", "No"),
        "state": np.where(died, "gone", rng.choice(["home", "moved"], N)),
    }
    pd.DataFrame(columns).to_csv(tmp_path / "ward.csv", index=False)
    return tmp_path


def edit(folder, old, new):
    file = folder / "projects/ward/study.yaml"
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def test_a_draft_says_what_it_did_and_passes_the_gate_wherever_the_folder_moves(cli, ward, tmp_path_factory):
    ran = cli(ward, "init", "ward.csv", "--outcome", "died")
    for said in "Id: Patient ID", "died is Yes", "suspected leaks (3)", "followup may be follow-up", "-P project=ward":
        assert said in ran.out
    moved = ward.rename(tmp_path_factory.mktemp("elsewhere") / "moved")
    assert cli(moved, "check", "--json").json["predictors"] == ["sbp", "weight [kg]"]


def test_the_comments_work_when_followed(cli, ward):
    cli(ward, "init", "ward.csv", "--outcome", "died")
    edit(ward, "# derive:", "derive:")
    edit(ward, "  # - marker", "  - age_at_index\n  - marker")
    assert cli(ward, "check").status == 3
    edit(ward, "# accept_leaks", "accept_leaks")
    assert {"age_at_index", "marker"} < set(cli(ward, "check", "--json").json["predictors"])


def test_durations_dates_and_named_events_give_the_same_counts(cli, ward):
    ways = [
        "--outcome died --time followup --horizon 24 --unit months",
        "--outcome died_on --index admitted --time seen --horizon 720",
        "--outcome state --event state=gone --no-event home --no-event moved --time followup --horizon 24",
    ]
    frame = pd.read_csv(ward / "ward.csv")
    for name, way in zip("abc", ways, strict=True):
        drafted = cli(ward, "init", "ward.csv", "--name", name, "--json", *way.split()).json
        assert drafted["outcomes"][0]["events"] == ((frame.died == "Yes") & (frame.followup <= 24)).sum()


def test_follow_up_that_repeats_on_every_visit_earns_a_hint(cli, ward):
    frame = pd.read_csv(ward / "ward.csv")
    pd.concat([frame, frame.assign(sbp=frame.sbp + 5)]).assign(**{"Patient ID": [*range(N)] * 2}).to_csv(ward / "v.csv")
    for file, hinted in ("v.csv", True), ("ward.csv", False):
        ran = cli(ward, "init", file, "--outcome", "died", "--time", "followup", "--horizon", 24, "--json")
        assert any("first visit" in hint for hint in ran.json["hints"]) == hinted


def test_where_every_predictor_is_a_suspect_the_gate_asks_for_a_reason(cli, ward):
    pd.read_csv(ward / "ward.csv")[["marker", "died"]].to_csv(ward / "ward.csv", index=False)
    assert "accept_leaks" in cli(ward, "init", "ward.csv", "--outcome", "died", "--json").json["gate"]["message"]
    assert cli(ward, "check").status == 3


def test_an_impossible_value_is_announced_with_the_line_to_add(cli, ward):
    frame = pd.read_csv(ward / "ward.csv")
    frame.loc[3, "sbp"] = 16_020
    frame.to_csv(ward / "ward.csv", index=False)
    ran = cli(ward, "init", "ward.csv", "--outcome", "died")
    assert ran.status == 0
    assert "the gate will stop" in ran.out
    assert "impossible:" in ran.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--outcome deid", "Did you mean 'died'?"),
        ("--outcome state", "--event VALUE"),
        ("--outcome state --event gone", "--no-event home --no-event moved"),
        ("--outcome died --time followup", "go together"),
        ("--outcome died --id died", "two parts"),
        ("--outcome died --name ../x", "--name"),
        ("--outcome died --read colour=red", "unknown key 'colour'"),
        ("--outcome died --time followup --horizon 900", "horizon"),
    ],
)
def test_a_mistake_names_its_remedy_and_leaves_nothing(cli, ward, arguments, message):
    ran = cli(ward, "init", "ward.csv", *arguments.split())
    assert (ran.status, [path.name for path in ward.iterdir()]) == (2, ["ward.csv"])
    assert message in ran.err


def test_a_failure_to_write_takes_everything_back(cli, ward):
    (ward / "serving").write_text("in the way")
    before = contents(ward)
    assert "Cannot write" in cli(ward, "init", "ward.csv", "--outcome", "died").err
    assert contents(ward) == before


def test_the_users_files_are_kept_and_patients_stay_out_of_git(cli, ward):
    (ward / "conda.yaml").write_text("mine")
    (ward / ".gitignore").write_text("notes")
    (ward / "ward.csv").rename(ward / "Ward #1 [é].txt")
    assert cli(ward, "init", "Ward #1 [é].txt", "--outcome", "died").status == 0
    before = contents(ward)
    assert "never overwrites" in cli(ward, "init", "Ward #1 [é].txt", "--outcome", "state").err
    assert contents(ward) == before
    assert (ward / "conda.yaml").read_text() == "mine"
    subprocess.run(["git", "init", "-q"], cwd=ward, check=True)
    for path in "notes", "Ward #1 [é].txt", "risks.csv", "mlflow.db", ".prognos/evidence":
        assert subprocess.run(["git", "check-ignore", "-q", path], cwd=ward).returncode == 0


@pytest.mark.parametrize(
    ("file", "outcome", "caught"),
    [
        ("support2.csv", "hospdead", {"death", "d.time", "slos", "sfdm2", "charges", "totcst", "surv2m"}),
        ("heart_failure_clinical_records_dataset.csv", "DEATH_EVENT", {"time"}),
        ("formats/heart.sas7bdat", "Status", {"DeathCause", "AgeAtDeath"}),
    ],
)
def test_known_leaks_are_left_out(cli, tmp_path, public_data, file, outcome, caught):
    columns = cli(tmp_path, "init", public_data / file, "--outcome", outcome, "--json").json["columns"]
    assert {columns[name]["part"] for name in caught} == {"suspect"}


def test_framingham_raises_no_alarm(cli, tmp_path, public_data):
    drafted = cli(tmp_path, "init", public_data / "framingham.csv", "--outcome", "TenYearCHD", "--json").json
    assert drafted["gate"]["passed"]
    assert len(Workspace(tmp_path).project().study.predictors) == 15


def test_a_files_labels_say_which_code_is_the_event(cli, tmp_path):
    frame = patients(400).assign(died=lambda frame: 1 - frame["died"]).rename(columns={"died": "status"})
    pyreadstat.write_sav(frame, tmp_path / "ward.sav", variable_value_labels={"status": {0: "Dead", 1: "Alive"}})
    assert cli(tmp_path, "init", "ward.sav", "--outcome", "status").status == 0
    assert cli(tmp_path, "check", "ward", "--json").json["outcomes"][0]["events"] == (frame["status"] == 0).sum()


def test_the_sheet_is_named_and_no_step_is_announced_twice(cli, tmp_path):
    patients(400).to_excel(tmp_path / "ward.xlsx", sheet_name="Baseline", index=False)
    ran = cli(tmp_path, "init", "ward.xlsx", "--outcome", "died", "--read", "sheet=Baseline")
    assert "The sheet 'Baseline' was read." in ran.out
    steps = ran.err.splitlines()
    assert "Looking for leaks ..." in steps and len(steps) == len(set(steps))
