import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st

from prognos.stats.logit import fit_logit


def cohort(seed=0, rows=400):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, 3))
    y = (X[:, 0] + random.logistic(size=rows) > 1).astype(int)
    return X * [1, 100, 0.01] + [0, 500, 0], y, random.uniform(0.5, 3, rows)


@settings(max_examples=15)
@given(st.integers(0, 1000))
def test_equal_weights_give_statsmodels_usual_inference(seed):
    X, y, _ = cohort(seed)
    ours, theirs = fit_logit(X, y, np.full(len(y), 0.3), np.arange(len(y))), sm.Logit(y, sm.add_constant(X)).fit(disp=0)
    np.testing.assert_allclose(ours.coefficients, theirs.params, rtol=1e-7)
    np.testing.assert_allclose(ours.covariance, theirs.cov_params(), rtol=1e-6)
    np.testing.assert_allclose(ours.p_values, theirs.pvalues, rtol=1e-6)
    assert ours.log_likelihood == pytest.approx(theirs.llf)


@pytest.mark.filterwarnings("ignore:cov_type not fully supported")
@pytest.mark.parametrize(("weighted", "repeats", "scale"), [(True, 1, 1), (True, 4, 1), (True, 4, 10), (False, 4, 1)])
def test_weights_or_repeats_give_statsmodels_sandwich_at_any_scale(weighted, repeats, scale):
    X, y, weight = cohort()
    weight, patient = weight**weighted, np.arange(len(y)) // repeats
    model = sm.GLM(y, sm.add_constant(X), sm.families.Binomial(), var_weights=weight)
    theirs = model.fit(cov_type="cluster", cov_kwds={"groups": patient, "use_correction": False}, tol=1e-12)
    ours = fit_logit(X, y, weight * scale, patient)
    np.testing.assert_allclose(ours.coefficients, theirs.params, rtol=1e-7)
    np.testing.assert_allclose(ours.covariance, theirs.cov_params(), rtol=1e-6)


def test_collinear_columns_are_named_and_left_out():
    X, y, _ = cohort()
    model = fit_logit(np.c_[X, X[:, 0] - 2 * X[:, 1], np.full(len(y), 0.1)], y)
    assert model.collinear.tolist() == np.isnan(model.p_values).tolist() == [False] * 4 + [True] * 2
    assert not model.separated.any()
    np.testing.assert_allclose(model.coefficients[:4], fit_logit(X, y).coefficients)


@pytest.mark.parametrize("rows", [400, 50000])
def test_a_flag_with_no_events_is_separated_and_the_rest_are_still_estimated(rows):
    X, y, _ = cohort(rows=rows)
    flag = np.isin(np.arange(rows), np.flatnonzero(y == 0)[:2])
    model = fit_logit(np.c_[X, flag], y)
    assert model.separated.tolist() == np.isnan(model.coefficients).tolist() == [False] * 4 + [True]
    np.testing.assert_allclose(model.p_values[:4], fit_logit(X[~flag], y[~flag]).p_values, atol=1e-4)


def test_complete_separation_gives_no_estimate():
    X, y, _ = cohort()
    assert np.isnan(fit_logit(X, X[:, 0] > 0).coefficients).all()
    assert np.isnan(fit_logit(np.c_[X, y], y).coefficients).all()
    assert np.isnan(fit_logit(X, 0 * y).coefficients).all()


def test_gaps_are_refused():
    with pytest.raises(ValueError, match="impute the gaps"):
        fit_logit(np.array([[1], [np.nan]]), np.array([0, 1]))


def test_framinghams_odds_ratios_to_six_decimals(public_data):
    # From statsmodels. The paper prints the same ratios for male, age and prevalentStroke.
    expected = {
        "male": (1.626283, 1.344229, 1.967520),
        "age": (1.066915, 1.054597, 1.079377),
        "cigsPerDay": (1.021660, 1.013972, 1.029406),
        "prevalentStroke": (2.849160, 1.211914, 6.698256),
        "sysBP": (1.017210, 1.013229, 1.021208),
        "glucose": (1.007606, 1.004389, 1.010833),
    }
    frame = pd.read_csv(public_data / "framingham.csv")
    model = fit_logit(frame.fillna(frame.mean())[list(expected)].to_numpy(), frame["TenYearCHD"].to_numpy())
    ratios = np.exp(model.coefficients[1:, None] + np.outer(model.standard_errors[1:], [0, -1, 1]) * 1.959963984540)
    np.testing.assert_allclose(ratios, list(expected.values()), rtol=0, atol=5e-7)
    assert (model.log_likelihood, model.coefficients[0]) == pytest.approx((-1609.474340, -8.465832), abs=5e-7)
