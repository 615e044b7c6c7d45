import pickle

import numpy as np
import pytest

from prognos import RiskClassifier
from prognos.stats.metrics import METRICS
from tests.synthetic import PREDICTORS, patients, write_yaml


@pytest.fixture(scope="module")
def fitted():
    frame = patients(900)
    return RiskClassifier(trials=4, jobs=1).fit(frame[PREDICTORS], frame["died"])


def test_threads_and_row_order_change_nothing(fitted):
    frame, new = patients(900).sample(frac=1, random_state=1), patients(50, seed=1)
    other = RiskClassifier(trials=4, jobs=2).fit(frame[PREDICTORS], frame["died"])
    assert [trial.settings for trial in other.trials_] == [trial.settings for trial in fitted.trials_]
    np.testing.assert_array_equal(other.predict_proba(new), fitted.predict_proba(new))


def test_a_bend_that_logistic_regression_misses_goes_to_the_ensemble(fitted):
    new = patients(5000, seed=2)
    assert fitted.arm_ == "ensemble"
    assert pickle.loads(pickle.dumps(fitted)).predict_proba(new)[:, 1].mean() == pytest.approx(
        new["died"].mean(), abs=0.04
    )


def test_a_tie_goes_to_the_simpler_model():
    frame = patients(900)
    assert RiskClassifier(trials=0).fit(frame[["age"]], frame["died"]).arm_ == "logistic"


def test_a_missing_outcome_is_refused():
    frame = patients(100)
    with pytest.raises(ValueError, match="a missing outcome is not a zero"):
        RiskClassifier().fit(frame[PREDICTORS], frame["died"].where(frame.index > 0))


def test_a_resampled_learner_that_stops_early_is_calibrated_with_one_scored_fold(tmp_path):
    protocol = {"prepare": ["mean_impute", "standardise", "smote_enn"], "arms": {"boosted": "xgboost"}}
    write_yaml(file := tmp_path / "p.yaml", protocol | {"search": {"trials": 0, "folds": 4, "scored_folds": 1}})
    train, test = patients(4000), patients(20_000, seed=1)
    model = RiskClassifier(protocol=str(file)).fit(train[PREDICTORS], train["died"])
    risk = model.predict_proba(test[PREDICTORS])[:, 1]
    assert model.arm_ == "boosted"
    assert 0.85 < METRICS["calibration_slope"].compute(test["died"].to_numpy(), risk, np.ones(len(risk))) < 1.18
