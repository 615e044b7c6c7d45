import shutil

import pytest

import prognos
from tests.synthetic import lay_workspace, patients, write_yaml

WEAK = {"arms": {"plain": {"learners": {"logistic": {"method": "logistic"}}}}, "search": {"trials": 0, "folds": 3}}


@pytest.fixture(scope="module")
def ward(tmp_path_factory):
    """Version 1, a linear model that misses the marker's U shape, is in Production. Version 2 awaits approval."""
    root = lay_workspace(tmp_path_factory.mktemp("ward"), patients(2500))
    write_yaml(root / "protocols/weak.yaml", WEAK | {"evaluation": {"scheme": "kfold", "folds": 3}})
    assert run(root, protocol="weak").promoted
    write_yaml(root / "mlruns_config/promotion.yaml", {"approval": True})
    assert "awaits a person's approval: prognos promote ward.death/2" in run(root).reason
    return root


def run(root, **options):
    return prognos.run("ward", workspace=root, jobs=1, **options).outcomes[0]


def test_approval_refusal_rollback_and_history(ward, cli):
    assert "gain over version 1" in cli(ward, "promote", "ward.death/2", "--json").json["reason"]
    worse = cli(ward, "promote", "ward.death/1", "--json")
    assert worse.status == 4
    assert "gain over version 2 -0." in worse.json["reason"]

    lay_workspace(ward, patients(2500).assign(note="added"), seed=7)
    assert "same data and protocol as version 2, which stays" in run(ward).reason

    assert (
        cli(ward, "rollback", "ward.death", "--reason", "a complaint").out == "ward.death/1 is in Production again.\n"
    )
    assert "no earlier champion" in cli(ward, "rollback", "ward.death").err
    assert "which was rolled back" in cli(ward, "promote", "ward.death/3").out
    assert "restored by" in cli(ward, "models").out
    history = cli(ward, "history", "ward.death", "--json").json["history"]
    assert [(each["action"], each["version"]) for each in history] == [
        ("promoted", 1),
        ("approved", 2),
        ("rolled back", 1),
    ]
    assert "a complaint" in cli(ward, "history", "ward.death").out

    shutil.rmtree(ward / ".prognos/evidence")
    again = cli(ward, "promote", "ward.death/2")
    assert again.status == 4 and "it was rolled back by" in again.out and "rolled back by" in cli(ward, "models").out
    assert cli(ward, "promote", "ward.death/2", "--force", "--reason", "the complaint was settled").status == 0
    patients(2000, seed=5).to_csv(ward / "recent.csv", index=False)
    assert cli(ward, "promote", "ward.death/1", "--json").json["reason"] == worse.json["reason"]
    assert cli(ward, "promote", "ward.death/3", "--force", "--reason", "a trial").status == 0
    assert "an evidence file is not on this machine" in cli(ward, "promote", "ward.death/1").out
    on_others = cli(ward, "promote", "ward.death/1", "--on", "recent.csv")
    assert on_others.status == 4
    assert "patients of another file, taken to be new" in on_others.out


def test_a_few_more_rows_do_not_undo_a_rollback(tmp_path, cli):
    everyone = patients(3005)
    write_yaml(lay_workspace(tmp_path, everyone[:2000]) / "protocols/weak.yaml", WEAK)
    assert run(tmp_path, protocol="weak").promoted
    assert run(lay_workspace(tmp_path, everyone[:3000])).promoted
    assert cli(tmp_path, "rollback", "ward.death", "--json").json["version"] == 1
    assert "awaits a person's approval, since version 2 was rolled" in run(lay_workspace(tmp_path, everyone)).reason
    assert cli(tmp_path, "promote", "ward.death/3").status == 0
