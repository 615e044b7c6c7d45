import hashlib
import zipfile

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from prognos.cohort.build import build_cohort, read_patients
from prognos.config.source import Source
from prognos.config.workspace import Workspace
from prognos.errors import InputError
from prognos.stats.censoring import Status
from prognos.tables.read import read_table
from prognos.workflows.check import check
from tests.processes import files_served


@pytest.fixture
def example(cli, tmp_path):
    def lay(name):
        assert cli(tmp_path, "init", "--example", name).status == 0
        return Workspace(tmp_path).project(name)

    return lay


def events(cohort):
    return {name: at_risk.count(Status.EVENT) for name, at_risk in cohort.outcomes.items()}


def test_framingham_keeps_every_row_and_drops_education(public_data, example):
    cohort = check(example("framingham")).cohort
    assert (len(cohort.frame), events(cohort)) == (4240, {"chd_or_death": 644})
    assert set(cohort.frame) - set(cohort.predictors) == {"education", "TenYearCHD"}


def test_heart_failure_uses_nothing_from_after_admission(public_data, example):
    cohort = check(example("heart-failure")).cohort
    names = (public_data / "MI.columns.txt").read_text().split()
    assert (len(cohort.frame), events(cohort)) == (1700, {"heart_failure": 394, "death": 271})
    assert list(cohort.frame) == names
    assert not set(cohort.predictors) & {names[0], *names[92:95], *names[98:]}


def test_frailty_has_58_predictors_and_enough_events_of_six_outcomes(example):
    cohort = check(example("frailty")).cohort
    assert (len(cohort.predictors), len(cohort.outcomes)) == (58, 6)
    assert min(events(cohort).values()) > 130
    assert not [name for name in cohort.predictors if "true_risk" in name]


def test_claims_passes_the_gate_without_its_true_risk(example):
    cohort = check(example("claims")).cohort
    assert len(cohort.predictors) == 25
    assert "true_risk_lost" not in cohort.predictors
    assert events(cohort)["lost"] > 1000


def test_the_true_risk_of_claims_is_the_rate_of_the_label_in_each_tenth(example, tmp_path):
    study = example("claims").study_file
    study.write_text(study.read_text().replace("size: 5000", "size: 30000"))
    project = Workspace(tmp_path).project("claims")
    cohort = build_cohort(project, read_patients(project))
    at_risk, label = cohort.outcomes["lost"], cohort.sample("lost").label
    assert np.array_equal(at_risk.rows, np.flatnonzero(cohort.frame["true_risk_lost"].notna()))
    assert at_risk.count(Status.CENSORED) == 0
    risk = cohort.frame["true_risk_lost"].to_numpy()[at_risk.rows]
    for tenth in np.array_split(np.argsort(risk), 10):
        assert abs((label - risk)[tenth].sum()) < 3.5 * (risk * (1 - risk))[tenth].sum() ** 0.5
    assert 0.7 < roc_auc_score(label, risk) < 0.85


def test_elderly_history_compares_one_mode_with_three(example):
    project = example("elderly-history")
    cohort = check(project).cohort
    whole, windows = (set(cohort.predictors_named(names)) for names in project.study.predictor_sets.values())
    assert events(cohort) == {"death": 382}
    assert (len(whole - windows), len(windows - whole)) == (4, 12)
    assert not [name for name in cohort.predictors if "chol" in name or "dbp" in name]


TABLE = b"a,b\n1,2\n"
PINNED = {"member": "t.csv", "sha256": hashlib.sha256(TABLE).hexdigest()}


def test_a_checksum_pins_the_member_of_an_archive(tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("t.csv", TABLE)
        archive.writestr("other.csv", b"a,b\n1,3\n")
    assert read_table(Source(file="all.zip", **PINNED), tmp_path).frame["b"][0] == 2
    with pytest.raises(InputError, match=r"other\.csv in .* does not have the study's sha256"):
        read_table(Source(file="all.zip", **PINNED | {"member": "other.csv"}), tmp_path)


def test_a_download_is_pinned_by_its_member_which_alone_will_do_offline(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PROGNOS_DATA", str(tmp_path / "data"))
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("t.csv", TABLE)
    with files_served(tmp_path) as address:
        source = Source(url=f"{address}/all.zip", **PINNED)
        assert read_table(source, tmp_path).frame["b"][0] == 2
        with pytest.raises(InputError, match="does not have the study's sha256"):
            read_table(source.model_copy(update={"sha256": "0" * 64}), tmp_path)
        (tmp_path / "all.zip").unlink()
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "empty"))
        with pytest.raises(InputError, match=r"Put the file t\.csv"):
            read_table(source, tmp_path)
        (tmp_path / "data").mkdir()
        (tmp_path / "data" / "t.csv").write_bytes(TABLE)
        assert read_table(source, tmp_path).frame["b"][0] == 2
