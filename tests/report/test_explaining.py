from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from prognos.config.protocol import Protocol
from prognos.report.attribution_figures import without_extremes
from prognos.report.chapters import explanation, reporting, search
from prognos.tables.arrays import to_arrays
from prognos.tables.write import write_table
from tests.contexts import context_of
from tests.synthetic import PREDICTORS, QUICK, lay_workspace, patients

LABEL = r"Age in $\frac{ and $"


@pytest.fixture(scope="module")
def context(tmp_path_factory):
    frame = patients()
    frame.loc[:39, "ward"] = None
    frame.loc[40:51, "ward"] = list("abcdefghijkl")
    frame["stays"] = 0.0
    frame.loc[frame["age"].nlargest(3).index, "stays"] = [1, 2, 777]
    columns = {"age": {"label": LABEL, "unit": "years"}, "ward": {"values": {"east": "East $wing$"}}}
    root = lay_workspace(tmp_path_factory.mktemp("ward"), frame, predictors=[*PREDICTORS, "stays"], columns=columns)
    return context_of(root, Protocol(**QUICK), scheme="holdout")


def named(chapter):
    return {each.name: each for each in chapter.exhibits}


def with_chosen(context, name):
    chosen = next(fit for fit in context.assessment.final_fits if fit.name == name)
    return replace(context, assessment=replace(context.assessment, chosen=chosen))


def by_hand(table, patient):
    total = table["Coefficient"][0]
    for name, rows in table[1:].groupby("Column"):
        value, first = patient[name], rows.iloc[0]
        if pd.isna(value):
            total += first["If missing"]
        elif pd.isna(first["Level"]):
            total += first["Coefficient"] * np.fmin(np.fmax(value, first["Lowest"]), first["Highest"])
        else:
            levels = dict(zip(rows["Level"], rows["Coefficient"], strict=True))
            total += levels.get(value, levels.get("(other)", 0))
    return 1 / (1 + np.exp(-np.clip(total, table["Lowest"][0], table["Highest"][0])))


def test_the_logged_equation_alone_gives_the_logistic_models_risks(context, tmp_path):
    write_table(named(explanation.chapter(context))["logistic_equation"].table, tmp_path / "logistic_equation.csv")
    table, frame = pd.read_csv(tmp_path / "logistic_equation.csv"), context.sample.predictors
    new = pd.DataFrame({"age": [np.nan, 119], "marker": [-40, 40], "ward": ["unheard of", None], "stays": [0, np.nan]})
    frame = pd.concat([frame[:200], frame[frame["stays"] > 0], new])
    model = with_chosen(context, "logistic").assessment.chosen.ensemble
    expected = model.risk_and_raw(to_arrays(frame, frame.columns))[0]
    assert [by_hand(table, row) for row in frame.to_dict("records")] == pytest.approx(expected, abs=1e-10)
    assert 777 not in table["Highest"].to_numpy()


def test_the_explanation_finds_the_true_predictors_and_draws_labels_as_text(context, tmp_path):
    exhibits = named(explanation.chapter(context))
    assert set(exhibits["shap_importance"].table["Predictor"][:2]) == {LABEL, "marker"}
    ratios = exhibits["logistic_odds_ratios"].table.set_index("Column")["Odds ratio"]
    assert ratios["age"] == pytest.approx(np.exp(0.05), abs=0.02)
    for name in "shap_importance", "shap_beeswarm", "shap_dependence":
        exhibits[name].figure.savefig(tmp_path / f"{name}.png")
    assert len(list(tmp_path.glob("*.png"))) == 3


def test_a_constant_model_has_nothing_to_explain(context):
    assert set(named(explanation.chapter(with_chosen(context, "constant")))) == {
        "logistic_odds_ratios",
        "logistic_equation",
    }


@given(st.lists(st.floats(-1e6, 1e6), min_size=1, max_size=60), st.integers(1, 8))
def test_no_end_of_a_plot_belongs_to_a_few_patients(values, min_cell):
    shown = pd.Series(without_extremes(np.array(values), min_cell)).dropna()
    assert shown.empty or min((shown == shown.min()).sum(), (shown == shown.max()).sum()) >= max(min_cell, 2)


def test_the_search_says_why_its_arm_was_registered(context):
    exhibits = named(search.chapter(context))
    assert exhibits["search_arms"].table["Decision"].tolist()[1:] == ["A higher loss", "Registered: the lowest loss"]
    assert len(exhibits["search_trials"].table) == exhibits["search_arms"].table["Trials"].sum()
    assert exhibits["search_members"].table["Share"].sum() == pytest.approx(1)
    assert "a tie with" in search.chapter(with_chosen(context, "logistic")).paragraphs[0]


def test_the_methods_claim_only_what_was_done(context):
    chapter = reporting.chapter(context, "prognos run ward", "abc")
    (text,), exhibits = chapter.paragraphs, named(chapter)
    assert "a 20% hold-out" in text
    assert "2 of them proposed by Optuna" in text
    assert not any(word in text for word in ("Kaplan", "Cox", "For speed", "competing", "_"))
    assert "a search over ridge logistic regression with splines and XGBoost." in text
    assert exhibits["tripod_ai"].table["Item"].str.rstrip("abcdefg").nunique() == 27
    assert exhibits["reproduction"].table["Value"][:3].tolist() == ["prognos run ward", "0", "abc"]
