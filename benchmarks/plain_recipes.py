"""Two papers' recipes, as one would write them in scikit-learn and imbalanced-learn.

Each function fits one arm on one split, and returns its test risks and the CPU seconds of its whole search.
"""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from imblearn.combine import SMOTEENN
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from scipy.stats import chi2_contingency, mannwhitneyu
from sklearn.base import clone
from sklearn.ensemble import (
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.feature_selection import RFECV
from sklearn.impute import IterativeImputer, SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import ParameterSampler, RandomizedSearchCV, StratifiedKFold, StratifiedShuffleSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from xgboost import XGBClassifier

Arms = dict[str, tuple[np.ndarray, float]]
FOLDS, TIMED_SHARE_OF_TREES = 5, 0.1

# The paper's optimum, and its grid.
_FOREST = {"n_estimators": [5, 10, 50, 100, 150], "max_depth": [1, 2, 3, 5, None], "min_samples_leaf": [1, 2, 4]}
CLAIMS = {
    "ridge": (LogisticRegression(), {"C": [0.01, 0.03, 0.1, 0.3]}),
    "random_forest": (RandomForestClassifier(random_state=0), _FOREST),
    "extra_trees": (ExtraTreesClassifier(random_state=0), _FOREST),
    "gradient_boosting": (
        GradientBoostingClassifier(random_state=0),
        {"n_estimators": [5, 10, 50, 100, 150], "max_depth": [1, 2, 3, 5], "learning_rate": [0.001, 0.01, 0.1]},
    ),
    "network": (MLPClassifier((128, 64, 32), batch_size=256, early_stopping=True, random_state=0), {}),
}
HEART_FAILURE = {
    "ridge": (LogisticRegression(max_iter=1000), {"C": np.logspace(-3, 1, 9)}),
    "knn": (KNeighborsClassifier(), {"n_neighbors": range(3, 21)}),
    "svm": (SVC(), {"C": np.logspace(-2, 2, 9), "gamma": np.logspace(-4, 0, 9)}),
    "random_forest": (
        RandomForestClassifier(random_state=0),
        {"max_depth": [3, 5, 10, 20, None], "max_features": ["sqrt", "log2"], "min_samples_leaf": [3, 10, 30]},
    ),
    "xgboost": (
        XGBClassifier(n_jobs=1),
        {"max_depth": range(1, 8), "learning_rate": [0.03, 0.07, 0.15], "min_child_weight": [1, 5, 30]},
    ),
}


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    started = time.process_time()
    return work(*arguments), time.process_time() - started


def claims_arm(name: str, resample: bool, X: np.ndarray, y: np.ndarray, test: np.ndarray, trials: int) -> Arms:
    """The whole search takes hours. So each candidate is timed on one fold of five with a tenth of its trees, and
    the paper's optimum is then fitted in full. An arm with nothing to tune is only fitted."""
    learner, grid = CLAIMS[name]
    recipe = make_pipeline(SimpleImputer(), StandardScaler(), *[SMOTE(random_state=0)] * resample, learner)
    train, scored = next(StratifiedKFold(FOLDS).split(X, y))
    seconds = 0.0
    if grid:
        (rows, label), prepare = timed(_prepared, recipe, X[train], y[train])
        held_out = clone(recipe[:2]).fit(X[train]).transform(X[scored])
        for settings in {}, *ParameterSampler(grid, trials, random_state=0):
            candidate, scale = clone(learner).set_params(**settings), 1.0
            if trees := candidate.get_params().get("n_estimators"):
                fewer = max(1, round(trees * TIMED_SHARE_OF_TREES))
                candidate, scale = candidate.set_params(n_estimators=fewer), trees / fewer
            spent = timed(candidate.fit, rows, label)[1] + timed(candidate.predict_proba, held_out)[1]
            seconds += FOLDS * scale * spent
        seconds += FOLDS * prepare
    fitted, spent = timed(clone(recipe).fit, X, y)
    return {name + " + smote" * resample: (fitted.predict_proba(test)[:, 1], seconds + spent)}


def _prepared(recipe: Any, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    X = clone(recipe[:2]).fit_transform(X)
    return clone(recipe[2]).fit_resample(X, y) if len(recipe) == 4 else (X, y)


def heart_failure_split(X: pd.DataFrame, y: np.ndarray, test: pd.DataFrame, trials: int) -> Arms:
    """Imputation and selection run once for all arms and candidates, and their time is shared out among the arms."""
    (X, test), shared = timed(_impute_and_select, X, y, test)
    arms, three_to_one = {}, StratifiedShuffleSplit(1, test_size=0.25, random_state=0)
    for resample in False, True:
        for name, (learner, grid) in HEART_FAILURE.items():
            recipe = make_pipeline(*[SMOTEENN(random_state=0)] * resample, learner)
            space = {f"{recipe.steps[-1][0]}__{key}": values for key, values in grid.items()}
            search = RandomizedSearchCV(
                recipe, space, n_iter=trials + 1, scoring="roc_auc", cv=three_to_one, random_state=0
            )
            best, seconds = timed(search.fit, X, y)
            score = best.decision_function(test) if name == "svm" else best.predict_proba(test)[:, 1]
            arms[name + " + smote_enn" * resample] = score, seconds + shared / (2 * len(HEART_FAILURE))
    return arms


def _impute_and_select(X: pd.DataFrame, y: np.ndarray, test: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    dense = X.columns[X.isna().mean() <= 0.3]
    # Two rounds, as in the protocol. missForest itself goes on for up to ten.
    forest = RandomForestRegressor(max_features="sqrt", min_samples_leaf=5, random_state=0)
    prepare = make_pipeline(IterativeImputer(forest, max_iter=2, skip_complete=True), StandardScaler())
    rows, others = prepare.fit_transform(X[dense]), prepare.transform(test[dense])
    differs = [_p_value(column, y) < 0.05 for column in rows.T]
    selector = RFECV(RandomForestClassifier(random_state=0), cv=FOLDS, scoring="roc_auc")
    return selector.fit_transform(rows[:, differs], y), selector.transform(others[:, differs])


def _p_value(column: np.ndarray, y: np.ndarray) -> float:
    if len(np.unique(column)) <= 2:
        return chi2_contingency(pd.crosstab(column, y)).pvalue
    return mannwhitneyu(column[y == 1], column[y == 0]).pvalue
