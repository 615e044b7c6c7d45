"""One contract for every module in learners/, then what is particular to each. All data is synthetic."""

import pickle
import pkgutil
from functools import cache
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, logit
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.ensemble import AdaBoostClassifier, ExtraTreesClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import MaxAbsScaler, PolynomialFeatures, StandardScaler
from sklearn.svm import SVC
from sklearn.utils.validation import has_fit_parameter
from threadpoolctl import threadpool_limits

from prognos.config.protocol import Dimension
from prognos.methods import learners
from prognos.methods.fitting import MIN_LEAF, subsample
from prognos.methods.graph import Graph, convert
from prognos.methods.method import find_method

pytestmark = pytest.mark.filterwarnings("error")

METHODS = {
    module.name: find_method("learners", module.name, Path(learners.__path__[0]))
    for module in pkgutil.iter_modules(learners.__path__)
}
EXPORTED = [name for name, method in METHODS.items() if method.export]
WEIGHTED = [name for name, method in METHODS.items() if has_fit_parameter(method.estimator, "sample_weight")]
FORESTS, BOOSTED = ["decision_tree", "extra_trees", "random_forest"], ["gradient_boosting", "xgboost"]


def cohort(size, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(size, 5))
    return X, (rng.random(size) < expit(2 * X[:, 0] - X[:, 1] - 1)).astype(int)


(X, y), (NEW, NEW_Y) = cohort(400, 0), cohort(300, 1)


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    with threadpool_limits(1):
        yield


def learner(name, **changes):
    return clone(METHODS[name].estimator).set_params(**changes)


@cache
def fitted(name):
    return learner(name).fit(X, y)


def risk(model, rows=NEW):
    return model.predict_proba(rows)[:, 1]


def saved(export, model):
    graph = Graph(model.n_features_in_)
    return graph.finish(export(graph, model, graph.input))


def assert_export_agrees(export, model, rows=NEW):
    session = onnxruntime.InferenceSession(saved(export, model))
    expected = model.transform(rows) if not hasattr(model, "predict_proba") else risk(model, rows)[:, None]
    for count in (1, len(rows)):
        np.testing.assert_allclose(session.run(None, {Graph.input: rows[:count]})[0], expected[:count], 0, 1e-5)


@pytest.mark.parametrize("name", METHODS)
class TestEveryLearner:
    def test_risks_are_probabilities_even_far_from_the_training_rows(self, name):
        both = fitted(name).predict_proba(np.vstack([NEW, NEW * 1e6]))
        assert ((both >= 0) & (both <= 1)).all()
        np.testing.assert_allclose(both.sum(axis=1), 1)

    def test_a_clear_signal_is_found(self, name):
        auroc = roc_auc_score(NEW_Y, risk(fitted(name)))
        assert auroc == 0.5 if name == "constant" else auroc > 0.78

    def test_a_clone_and_a_pickle_give_the_same_risks(self, name):
        model = fitted(name)
        assert clone(model).get_params() == METHODS[name].estimator.get_params()
        for copy in (clone(model).fit(X, y), pickle.loads(pickle.dumps(model))):
            np.testing.assert_array_equal(risk(copy), risk(model))

    def test_constant_and_duplicate_columns_do_no_harm(self, name, capfd):
        def widened(rows):
            return np.column_stack([np.full(len(rows), 0.1), rows, rows[:, 0]])

        auroc = roc_auc_score(NEW_Y, risk(learner(name).fit(widened(X), y), widened(NEW)))
        assert auroc > roc_auc_score(NEW_Y, risk(fitted(name))) - 0.05
        assert capfd.readouterr() == ("", "")

    def test_a_few_patients_and_no_information_still_give_risks(self, name):
        model = learner(name).fit(np.ones((14, 2)), np.arange(14) < 2)
        assert np.ptp(risk(model, np.ones((3, 2)))) < 1e-12

    def test_both_ends_of_the_space_can_be_fitted(self, name):
        axes = {key: Dimension.model_validate(axis) for key, axis in METHODS[name].space.items()}
        for end in (0, -1):
            corner = {key: (axis.choices or (axis.low, axis.high))[end] for key, axis in axes.items()}
            assert np.isfinite(risk(learner(name, **corner).fit(X[:100], y[:100]))).all()


@pytest.mark.parametrize("name", WEIGHTED)
def test_heavier_events_raise_the_risks(name):
    weight = 1.0 + 5 * y
    model = learner(name).fit(X, y, sample_weight=weight / weight.mean())
    assert risk(model).mean() > risk(fitted(name)).mean() + 0.05


@pytest.mark.parametrize("name", EXPORTED)
def test_the_export_gives_the_same_risks(name):
    assert_export_agrees(METHODS[name].export, fitted(name), np.vstack([NEW, X]))


@pytest.mark.parametrize("name", EXPORTED)
def test_the_export_holds_no_training_row(name):
    export = saved(METHODS[name].export, fitted(name))
    for kind in (np.float32, np.float64):
        assert not any(all(value.tobytes() in export for value in row) for row in X.astype(kind))


@pytest.mark.parametrize("name", FORESTS + BOOSTED)
class TestEveryTreeLearner:
    def test_missing_values_take_the_same_path_in_the_export(self, name):
        gaps = np.where(np.random.default_rng(0).random(X.shape) < 0.2, np.nan, X)
        for model in (fitted(name), learner(name).fit(gaps, y)):
            assert_export_agrees(METHODS[name].export, model, gaps)

    def test_importances_rank_the_strongest_column_first(self, name):
        importances = fitted(name).feature_importances_
        assert importances.argmax() == 0
        assert importances.sum() == pytest.approx(1)

    def test_no_saved_leaf_describes_too_few_patients(self, name):
        loosest = {"min_samples_leaf": 1} if name in FORESTS else {"min_child_weight": 0}
        model = learner(name, max_depth=12, **loosest).fit(X, y, sample_weight=np.resize([1.0, 1.0, 6.0], len(y)))
        graph = onnx.load_from_string(saved(METHODS[name].export, model)).graph
        node = next(node for node in graph.node if node.domain)
        fields = {each.name: np.array(onnx.helper.get_attribute_value(each)) for each in node.attribute}
        for tree in np.unique(fields["nodes_treeids"]):
            left, right, column, threshold, mode = (
                fields[f"nodes_{key}"][fields["nodes_treeids"] == tree]
                for key in ("truenodeids", "falsenodeids", "featureids", "values", "modes")
            )
            at = np.zeros(len(X), dtype=int)
            while (moving := mode[at] != b"LEAF").any():
                value = X.astype(np.float32)[np.arange(len(X)), column[at]]
                at = np.where(moving, np.where(value <= threshold[at], left[at], right[at]), at)
            assert np.bincount(at, minlength=len(mode))[mode == b"LEAF"].min() >= MIN_LEAF


def test_extra_trees_are_those_of_scikit_learn():
    theirs = ExtraTreesClassifier(25, min_samples_leaf=3, max_features=0.25, max_leaf_nodes=512, random_state=0)
    np.testing.assert_allclose(risk(fitted("extra_trees")), risk(theirs.fit(X, y)))


def test_a_tree_that_drew_no_event_gives_no_risk():
    assert risk(learner("extra_trees", max_rows=100).fit(X, np.arange(len(X)) == 0)).mean() < 0.01


def test_the_random_forest_is_close_to_that_of_scikit_learn():
    theirs = RandomForestClassifier(min_samples_leaf=5, random_state=0).fit(X, y)
    assert np.abs(risk(fitted("random_forest")) - risk(theirs)).mean() < 0.04


def test_plain_logistic_matches_statsmodels_at_any_scale():
    scale = np.array([1e4, 1e-3, 1, 1, 1])
    model = learner("plain_logistic").fit((X + 5) * scale, y)
    expected = sm.Logit(y, sm.add_constant(X + 5)).fit(disp=False).params
    np.testing.assert_allclose([*model.intercept_, *model.coef_[0] * scale], expected, rtol=1e-5)


def test_the_discriminant_matches_scikit_learn():
    np.testing.assert_allclose(risk(fitted("discriminant")), risk(LinearDiscriminantAnalysis("lsqr").fit(X, y)), 1e-6)


@pytest.mark.parametrize("name", ["plain_logistic", "discriminant"])
@pytest.mark.parametrize("rows", [np.column_stack([X, y]), np.random.default_rng(0).normal(size=(30, 60))])
def test_separated_outcomes_are_fitted(name, rows):
    np.testing.assert_array_equal(learner(name).fit(rows, y[: len(rows)]).predict(rows), y[: len(rows)])


@pytest.mark.parametrize("kernel", ["rbf", "sigmoid", "linear", "poly"])
def test_the_svm_has_the_margin_of_scikit_learn(kernel):
    expected = SVC(kernel=kernel).fit(X, y).decision_function(NEW)
    np.testing.assert_allclose(risk(learner("svm", kernel=kernel).fit(X, y)), expit(expected), atol=0.01)


def test_a_deep_network_learns_an_interaction_in_unscaled_columns():
    model = learner("network", layers=[128, 64, 32]).fit(X * 1000 + 50, X[:, 0] * X[:, 1] > 0)
    assert roc_auc_score(NEW[:, 0] * NEW[:, 1] > 0, risk(model, NEW * 1000 + 50)) > 0.95
    assert_export_agrees(METHODS["network"].export, model, NEW * 1000 + 50)


def test_the_network_keeps_the_round_that_suits_the_validation_rows():
    agreeing, opposed = (
        learner("network").fit(X, y, validation=(NEW, labels, np.ones(len(NEW)))) for labels in (NEW_Y, 1 - NEW_Y)
    )
    assert risk(opposed).std() < risk(agreeing).std() / 3


def test_the_formula_gives_the_log_odds():
    model = fitted("genetic_programming")
    columns = dict(zip("abcde", NEW.T, strict=True))
    lines = [line.split(" = ") for line in model.formula(list(columns)).splitlines() if " = " in line]
    scores = {name: eval(text, dict(columns)) for name, text in lines[1:]}
    log_odds = eval(lines[0][1], {"z": lambda name: scores[f"z({name})"]} | {name: name for name in columns})
    assert np.median(np.abs(log_odds - logit(risk(model)))) < 0.005


def test_a_division_by_zero_is_exported_as_it_is_computed():
    model = pickle.loads(pickle.dumps(fitted("genetic_programming")))
    model.program_ = ["sub", "div", 0, "sub", 1, 1, "mul", "div", 0.5, 2, 3]
    assert_export_agrees(METHODS["genetic_programming"].export, model)


@settings(max_examples=50)
@given(events=st.integers(1, 399), limit=st.integers(10, 500))
def test_a_subsample_keeps_both_outcomes_and_the_prevalence(events, limit):
    _, labels, weight = subsample((X, (np.arange(400) < events).astype(int), np.ones(400)), limit, 0)
    assert len(labels) == min(limit, 400)
    assert np.average(labels, weights=weight) == pytest.approx(events / 400)


@pytest.mark.parametrize(
    "estimator",
    [
        GaussianNB(),
        AdaBoostClassifier(n_estimators=10, random_state=0),
        QuadraticDiscriminantAnalysis(),
        LogisticRegression(),
        RandomForestClassifier(5, min_samples_leaf=5, random_state=0),
        StandardScaler(),
        MaxAbsScaler(),
        PCA(3),
        PolynomialFeatures(),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_an_estimator_with_no_export_of_its_own_is_converted(estimator):
    assert_export_agrees(convert, estimator.fit(X, y))
