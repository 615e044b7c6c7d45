import numpy as np
import pytest

from prognos import RiskClassifier
from tests.synthetic import patients, write_yaml


@pytest.mark.parametrize(
    ("prepare", "learner", "advised"),
    [
        ([], "logistic", True),
        ([], "discriminant", True),
        (["standardise"], "discriminant", True),
        (["mean_impute"], {"method": "logistic", "settings": {"C": "NaN"}}, False),
        ([], {"method": "decision_tree", "settings": {"criterion": "NaN"}}, False),
    ],
)
def test_an_imputer_is_advised_only_where_gaps_reach_a_learner_that_cannot_take_them(
    tmp_path, prepare, learner, advised
):
    frame = patients(150)
    frame.loc[::7, "age"] = np.nan
    write_yaml(file := tmp_path / "p.yaml", {"prepare": prepare, "arms": {"own": learner}})
    model = RiskClassifier(protocol=str(file), trials=0, jobs=1).fit(frame[["age"]], frame["died"])
    assert model.trials_[-1].state == "failed"
    assert ("add mean_impute" in model.trials_[-1].error) == advised
