import pickle
import pkgutil
from pathlib import Path

import numpy as np
import onnxruntime
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.decomposition import PCA

from prognos.methods import steps
from prognos.methods.graph import Graph
from prognos.methods.method import find_method
from prognos.methods.steps.backward_elimination import BackwardElimination

pytestmark = pytest.mark.filterwarnings("error")

METHODS = {m.name: find_method("steps", m.name, Path(__file__).parent) for m in pkgutil.iter_modules(steps.__path__)}
SAMPLERS = [name for name, method in METHODS.items() if hasattr(method.estimator, "fit_resample")]
TRANSFORMERS = [name for name in METHODS if name not in SAMPLERS]
SELECTORS = [name for name in TRANSFORMERS if hasattr(METHODS[name].estimator, "get_support")]


def step(name, **settings):
    return clone(METHODS[name].estimator).set_params(**settings)


def cohort(rows=300, seed=0, gaps=0.1):
    """Synthetic. Columns 0 and 2 carry the signal, and column 1 follows column 0."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, 6))
    X[:, 1] = 100 + 10 * X[:, 0] + 3 * X[:, 1]
    X[:, 2] = X[:, 2] > 0
    y = (2 * X[:, 0] + 2 * X[:, 2] + random.logistic(size=rows) > 3).astype(int)
    X[random.random(X.shape) < gaps] = np.nan
    return X, y


def awkward(case):
    X, y = cohort(120)
    X[:, 3], X[:, 4], X[:, 5] = np.nan, 0.1, X[:, 0]
    if case == "nothing varies":
        X[:, [0, 1, 2, 5]] = 7
    events = {"no event": 0, "one event": 1, "three events": 3}
    return X, (np.arange(len(y)) < events[case]).astype(int) if case in events else y


CASES = ["odd columns", "nothing varies", "no event", "one event", "three events"]


def exported(name, fitted, X):
    graph = Graph(X.shape[1])
    model = graph.finish(METHODS[name].export(graph, fitted, graph.input))
    options = onnxruntime.SessionOptions()
    # A step's output is wider than the one column of risks that a graph declares.
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model, options).run(None, {graph.input: X})[0]


@pytest.mark.parametrize("case", ["plain", *CASES])
@pytest.mark.parametrize("name", TRANSFORMERS)
def test_an_export_gives_its_transformers_output_on_new_rows_with_gaps(name, case):
    X, y = cohort() if case == "plain" else awkward(case)
    before = X.copy()
    fitted = pickle.loads(pickle.dumps(step(name).fit(X, y)))
    new = cohort(200, seed=1, gaps=0.3)[0]
    new[0] = np.nan
    output = fitted.transform(new)
    np.testing.assert_allclose(exported(name, fitted, new), output, rtol=1e-9, atol=1e-9)
    np.testing.assert_array_equal(X, before)
    assert len(fitted.get_feature_names_out(np.array(list("abcdef")))) == output.shape[1] > 0
    assert np.isfinite(output[~np.isnan(new).any(axis=1)]).all()


@pytest.mark.parametrize("name", TRANSFORMERS)
def test_a_transformer_repeats_itself_and_saves_no_training_row(name):
    X, y = cohort()
    fitted = step(name).fit(X, y)
    np.testing.assert_array_equal(fitted.transform(X), step(name).fit_transform(X, y))
    graph = Graph(X.shape[1])
    saved = graph.finish(METHODS[name].export(graph, fitted, graph.input))
    found = [sum(value.tobytes() in saved for value in row[~np.isnan(row)]) for row in X[:, [0, 1, 3, 4, 5]]]
    # A spline's knot is a quantile, so one row may supply a few.
    assert max(found) <= (3 if name == "splines" else 0)


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("name", SAMPLERS)
def test_a_sampler_repeats_itself_and_loses_no_outcome(name, case):
    X, y = awkward(case)
    (A, a), (B, b) = step(name).fit_resample(X, y), step(name).fit_resample(X, y)
    np.testing.assert_array_equal(np.c_[A, a], np.c_[B, b])
    assert set(a) == set(y)
    assert A.shape == (len(a), X.shape[1])


@pytest.mark.parametrize("name", [name for name in SELECTORS if name != "drop_sparse"])
def test_a_selector_finds_the_signal(name):
    X, y = cohort(1000, gaps=0.02)
    support = step(name).fit(np.c_[X, np.random.default_rng(2).normal(size=(1000, 10))], y).get_support()
    assert support[[0, 2]].all()
    assert support.sum() <= 10


def test_a_screen_keeps_the_top_columns_whatever_their_p():
    X, y = cohort()
    assert step("chi_square_screen", top=5).fit(X, y).get_support().sum() == 5
    assert step("spearman_screen", top=1).fit(X[:, [3, 0, 4]], y).get_support().tolist() == [False, True, False]


def test_exactly_thirty_percent_missing_is_kept():
    X = np.where(np.arange(10)[:, None] < [0, 3, 4], np.nan, 1)
    assert step("drop_sparse").fit(X).get_support().tolist() == [True, True, False]


def test_tied_modes_go_to_the_nearest_to_the_mean_and_a_rare_mode_to_the_mean():
    X = np.c_[np.repeat([1.0, 4, 9, 20], 5), np.repeat([0, 1], 10), np.arange(20)]
    assert step("mode_impute").fit(X).fill_.tolist() == [9, 0, 9.5]


def test_scalers_reach_their_targets():
    X, _ = cohort()
    standard, unit = step("standardise").fit_transform(X), step("unit_range").fit_transform(X)
    np.testing.assert_allclose([np.nanmean(standard, axis=0), np.nanstd(standard, axis=0) - 1], 0, atol=1e-12)
    np.testing.assert_allclose([np.nanmin(unit, axis=0), 1 - np.nanmax(unit, axis=0)], 0.025, atol=0.0251)


def test_components_are_scikit_learns():
    X = step("standardise").fit_transform(cohort(gaps=0)[0])
    np.testing.assert_allclose(step("pca").fit_transform(X), PCA(0.95).fit_transform(X), atol=1e-9)


def test_miss_forest_imputes_new_patients_far_better_than_the_mean():
    fitted = step("miss_forest").fit(cohort(1000)[0])
    truth = cohort(seed=1, gaps=0)[0]
    new = np.where(np.arange(6) == 1, np.nan, truth)
    assert np.sqrt(np.mean((fitted.transform(new) - truth)[:, 1] ** 2)) < 0.45 * truth[:, 1].std()


def test_miss_forest_counts_patients_in_a_leaf_and_not_rows():
    X = np.repeat(cohort(60)[0], 10, axis=0)
    fitted = step("miss_forest").fit(X, groups=np.repeat(np.arange(60), 10))
    counts = [tree.tree_.n_node_samples for forests in fitted.rounds_ for f in forests.values() for tree in f.trees]
    assert min(map(min, counts)) >= 5
    assert max(map(max, counts)) <= 60


def test_recursive_elimination_cannot_score_by_recognising_a_patient():
    random = np.random.default_rng(0)
    patient = np.repeat(np.arange(100), 10)
    X, y = random.normal(size=(100, 4))[patient], random.integers(2, size=100)[patient]
    by_patient = step("recursive_elimination").fit(X, y, groups=patient)
    assert by_patient.sizes_.tolist() == [1, 2, 3, 4]
    assert by_patient.scores_.max() < 0.7 < step("recursive_elimination").fit(X, y).scores_.min()


def test_backward_elimination_follows_the_framingham_paper(public_data):
    X = pd.read_csv(public_data / "framingham.csv").drop(columns="education")
    y = X.pop("TenYearCHD").to_numpy()
    fitted = step("backward_elimination").fit(step("mean_impute").fit_transform(X.to_numpy(float)), y)
    order = ["currentSmoker", "BMI", "heartRate", "diaBP", "diabetes", "BPMeds", "totChol", "prevalentHyp"]
    assert X.columns[fitted.removed_].tolist() == order


def test_backward_elimination_keeps_a_column_that_separates_the_outcomes():
    X, y = cohort()
    assert step("backward_elimination").fit(np.c_[X, y * (np.arange(len(y)) % 2)], y).get_support()[-1]


@pytest.mark.parametrize("rows", [300, 16000])
def test_smote_evens_the_outcomes_and_leaves_real_rows_alone(rows):
    X, y = cohort(rows)
    more, labels = step("smote").fit_resample(X, y)
    assert labels.mean() == 0.5
    np.testing.assert_array_equal(more[:rows], X)
    assert np.isnan(more[rows:]).mean() == pytest.approx(0.1, abs=0.04)


def test_smote_enn_is_imbalanced_learns_on_a_small_cohort():
    from imblearn.under_sampling import EditedNearestNeighbours

    X, y = cohort(gaps=0)
    expected, _ = EditedNearestNeighbours(sampling_strategy="all").fit_resample(*step("smote").fit_resample(X, y))
    np.testing.assert_array_equal(np.sort(step("smote_enn").fit_resample(X, y)[0], axis=0), np.sort(expected, axis=0))


def test_balance_keeps_every_event_and_as_many_others():
    X, y = cohort()
    assert np.bincount(step("balance").fit_resample(X, y)[1]).tolist() == [y.sum()] * 2


def test_the_outcome_sample_keeps_everyone_with_any_outcome_and_as_many_with_none():
    X, y = cohort(2000)
    affected = (y == 1) | (np.arange(2000) < 100)
    sampler = step("outcome_sample")
    assert len(sampler.fit_resample(X, y, any_outcome=affected)[1]) == 2 * affected.sum()
    assert affected[sampler.sample_indices_].sum() == affected.sum()
    assert (sampler.p_values_ > 0.001).all()


def test_backward_elimination_finds_the_signal_among_more_columns_than_rows():
    random = np.random.default_rng(0)
    X = random.normal(size=(600, 700))
    y = (X[:, 650] - X[:, 3] + random.logistic(size=600) > 0).astype(int)
    fitted = BackwardElimination().fit(X, y)
    assert {3, 650} <= set(range(700)) - set(fitted.removed_) and len(fitted.removed_) > 600
