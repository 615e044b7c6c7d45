from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from prognos.analyses import (
    drop_column,
    odds_ratios,
    repeated_runs,
    representativeness,
    screen,
    selection,
    shap,
    top_features,
    tree_importances,
)
from prognos.config.protocol import Protocol
from prognos.report.exhibit import Chapter
from prognos.report.page import write_page
from tests.contexts import context_of
from tests.synthetic import lay_workspace, patients

LABEL = r"Age in $\frac{ and $"
STEPWISE = {"method": "plain_logistic", "prepare": ["mean_impute", "backward_elimination"]}
ARMS = {
    "stepwise": STEPWISE,
    "scaled": {
        "method": "plain_logistic",
        "prepare": ["unit_range", "standardise", "mean_impute", "backward_elimination"],
    },
    "rotated": {"method": "plain_logistic", "prepare": ["standardise", "pca"]},
    "forest": {"method": "random_forest", "settings": {"n_estimators": 10, "max_depth": 4}},
    "eliminating": {
        "method": "plain_logistic",
        "prepare": ["mean_impute", {"method": "recursive_elimination", "settings": {"trees": 3, "folds": 2}}],
    },
    "evolved": {
        "method": "genetic_programming",
        "settings": {"population_size": 20, "generations": 2},
        "prepare": ["mean_impute", "outcome_sample", "balance"],
    },
}


def in_two_folds(root, project, arms, **more):
    protocol = Protocol(arms=arms, search={"trials": 0, "folds": 2, "ensemble_rounds": 1}, **more)
    return context_of(root, protocol, project, scheme="kfold", folds=2)


@pytest.fixture(scope="module")
def context(tmp_path_factory):
    frame, random = patients(1500), np.random.default_rng(1)
    frame["noise"], frame["fell"] = random.normal(size=1500), (frame["age"] + random.normal(0, 30, 1500) > 110) * 1
    frame["stay"] = frame["noise"] + random.normal(size=1500)
    root = lay_workspace(
        tmp_path_factory.mktemp("predictors"),
        frame,
        predictors=["age", "marker", "ward", "noise"],
        columns={"age": {"label": LABEL, "unit": "years"}},
        outcomes={"death": {"column": "died"}, "fall": {"column": "fell"}},
    )
    return in_two_folds(root, "ward", ARMS)


def test_framingham_gives_the_papers_order_and_odds_ratios(public_data, cli, tmp_path):
    assert cli(tmp_path, "init", "--example", "framingham").status == 0
    found = in_two_folds(tmp_path, "framingham", {"stepwise": STEPWISE})
    ratios, removed = odds_ratios.analyse(found, arm="stepwise", bootstraps=10)
    order = "currentSmoker BMI heartRate diaBP diabetes BPMeds totChol prevalentHyp"
    assert " ".join(removed.table["Column"]) == order
    # From statsmodels' Logit.
    assert dict(ratios.table[["Column", odds_ratios.INTERVAL]].to_numpy()) == {
        "male": "1.626283 (1.344229 to 1.967520)",
        "age": "1.066915 (1.054597 to 1.079377)",
        "cigsPerDay": "1.021660 (1.013972 to 1.029406)",
        "prevalentStroke": "2.849160 (1.211914 to 6.698256)",
        "sysBP": "1.017210 (1.013229 to 1.021208)",
        "glucose": "1.007606 (1.004389 to 1.010833)",
    }
    shares = ratios.table.set_index("Column")[odds_ratios.SELECTED]
    assert shares["age"] == 1 > shares["prevalentStroke"]


def test_odds_ratios_are_in_own_units_whatever_the_scaling(context):
    plain, scaled = (odds_ratios.analyse(context, arm=arm, bootstraps=3)[0].table for arm in ("stepwise", "scaled"))
    pd.testing.assert_frame_equal(plain, scaled)
    assert plain.loc[0, ["Predictor", "Contrast"]].tolist() == [LABEL, "per unit (years)"]
    assert plain.loc[0, "Low"] < np.exp(0.05) < plain.loc[0, "High"]


def test_odds_ratios_leave_out_components_and_say_so(context):
    (exhibit,) = odds_ratios.analyse(context, arm="rotated")
    assert "age" in set(exhibit.table["Column"]) and "from pca on" in exhibit.caption


def test_the_scale_of_weights_changes_no_interval(context):
    weight = np.random.default_rng(0).uniform(1, 2, len(context.sample))
    once, tenfold = (replace(context, sample=context.sample.with_weights(weight * times)) for times in (1, 10))
    pd.testing.assert_frame_equal(odds_ratios.analyse(once)[0].table, odds_ratios.analyse(tenfold)[0].table)


@pytest.mark.parametrize("analysis", [drop_column, tree_importances, shap])
def test_importances_put_real_predictors_first_and_draw_any_label(context, analysis, tmp_path):
    (exhibit,) = analysis.analyse(context)
    assert set(exhibit.table["Column"]) == {"age", "marker", "ward", "noise"}
    assert set(exhibit.table["Column"][:2]) == {"age", "marker"}
    write_page(tmp_path, "", "", [Chapter("", (), (exhibit,))], 5)
    assert LABEL in [each.get_text() for each in exhibit.figure.axes[0].get_yticklabels()]


def test_selection_counts_splits_and_shows_the_curve(context):
    chosen, curve = selection.analyse(context, arm="eliminating")
    assert chosen.table.set_index("Column").loc["age", "Splits"] == 2
    best = curve.table["Columns kept"][curve.table["Validation AUROC"].idxmax()]
    assert best == (chosen.table["In the final fit"] == "yes").sum()


def test_screens_match_scipy_against_the_outcome_and_other_columns(context):
    frame = context.cohort.frame
    died, stay, fall, unknown = screen.analyse(context, test="spearman", against=("stay", "fall", "stey"))
    for exhibit, column, target in (died, "age", "died"), (stay, "noise", "stay"), (fall, "age", "fell"):
        rho = stats.spearmanr(frame[column], frame[target]).statistic
        assert exhibit.table.loc[0, ["Column", "Spearman's rho"]].tolist() == [column, pytest.approx(rho)]
    assert unknown.table is None and "stay" in unknown.caption
    assert "two values" in screen.analyse(context, against="stay")[1].caption


def test_a_random_sample_represents_the_rest(context):
    (exhibit,) = representativeness.analyse(context)
    assert len(exhibit.table) == 5 and exhibit.table["p"].min() > 0.001


def test_top_features_are_ranked_without_the_test_patients(context):
    table = top_features.analyse(context, arm="forest")[0].table
    assert table["Predictors"].tolist() == [1, 2, 3, 4]
    assert (table["Training AUROC"] > table["Test AUROC"]).all() and table["Test AUROC"].min() > 0.55

    split = context.assessment.scheme.splits[0]
    leak = context.sample.predictors.assign(noise=np.where(split.test, context.sample.label, 0.5))
    units = []

    def record(more):
        units.extend(more)
        return context.run_units(more)

    top_features.analyse(replace(context, sample=replace(context.sample, predictors=leak), run_units=record))
    assert units[0].arms[0].predictors != ("noise",)


def test_repeated_runs_say_how_many_ran_and_show_the_formula(context):
    runs, formula = repeated_runs.analyse(context, arm="evolved", runs=8)
    table = runs.table.set_index("Arm")
    assert set(table.index) == set(ARMS) and table.loc["evolved", "Runs"] == 8
    # Only the evolved arm is balanced, so all eight runs are the more sensitive.
    assert table.loc["stepwise", ["p", "Against the runs"]].tolist() == [pytest.approx(2 / 2**8), "less sensitive"]
    assert formula.table["Formula"][0].startswith("log odds =")


@pytest.mark.parametrize(
    ("analysis", "settings", "reason"),
    [
        (odds_ratios, {"arm": "stepwize"}, "stepwise"),
        (selection, {"arm": "forest"}, "selects columns"),
        (tree_importances, {"arm": "stepwise"}, "kept trees"),
        (screen, {"test": "pearson"}, "not among"),
        (repeated_runs, {"arm": "evolved", "runs": 0}, "whole number"),
    ],
)
def test_an_analysis_that_does_not_apply_says_why(context, analysis, settings, reason):
    (exhibit,) = analysis.analyse(context, **settings)
    assert exhibit.table is None and exhibit.figure is None and reason in exhibit.caption


def test_an_arm_is_found_under_its_variants(tmp_path):
    variants = {"rotated": ["mean_impute", "pca"], "scaled": ["standardise"]}
    found = in_two_folds(lay_workspace(tmp_path), "ward", {"forest": ARMS["forest"]}, variants=variants)
    assert "'forest + scaled'" in tree_importances.analyse(found, arm="forest")[0].caption
