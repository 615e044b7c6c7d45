from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from patsy import dmatrix
from scipy.special import expit, logit

from prognos.evaluation.appraisal import Appraisal, measure_each
from prognos.report.chapters import calibration, discrimination, usefulness
from prognos.stats import performance
from prognos.stats.bins import known_rows, safe_edges
from prognos.stats.calibration_curve import fit_curve, grouped_calibration
from prognos.stats.curves import net_benefit, ranking_curve


def rows_of(label, weight=None, patient=None, repeat=None):
    zeros = np.zeros(len(label), dtype=int)
    patient = np.arange(len(label)) if patient is None else patient
    weight = zeros + 1.0 if weight is None else weight
    hashed = pd.util.hash_array(patient)
    return performance.Tested(hashed, zeros if repeat is None else repeat, zeros, label, weight)


def subject_of(tested, risk, threshold=0.1, **rivals):
    risks = {"model": risk, "constant": np.full(len(risk), 0.3), **rivals}
    own = np.full(len(risk), threshold)
    appraisal = Appraisal("", np.arange(len(risk)), tested, risks, own, measure_each(tested, risks))
    return SimpleNamespace(assessment=appraisal, study=SimpleNamespace(min_cell=5, seed=0, threshold=threshold))


def exhibits_of(subject):
    parts = discrimination, calibration, usefulness
    return {each.name: each for part in parts for each in part.chapter(subject).exhibits}


def simulate(size, seed=0, centre=-1.0):
    random = np.random.default_rng(seed)
    risk = expit(random.normal(centre, 1.2, size))
    return (random.random(size) < risk).astype(int), risk


def test_the_chapters_show_the_ovarian_case_studys_values(public_data):
    # Van Calster et al., PerfMeasuresOverview.
    frame = pd.read_csv(public_data / "oracles/ovarian_case_study.txt", sep=r"\s+")
    tested, risk = rows_of(frame["Outcome1"].to_numpy()), frame["pmalwo"].to_numpy()
    assert net_benefit(tested, risk, np.array([0.1])) == pytest.approx([0.4427044494])
    found = exhibits_of(subject_of(tested, risk))
    shown = [
        cell.split()[0] for name in ("discrimination", "calibration_measures") for cell in found[name].table["Model"]
    ]
    assert shown[:7] == ["0.911", "0.895", "0.810", "0.934", "1.228", "0.133", "0.469"]
    assert found["thresholds"].table.set_index("Threshold").loc["10% (chosen)", "Net benefit per 1,000"][:5] == "442.7"


def test_the_smooth_curve_and_its_band_equal_statsmodels():
    label, risk = simulate(900)
    curve = fit_curve(rows_of(label), risk)
    x, k = logit(risk), curve.knots
    basis = np.asarray(dmatrix("cr(x, knots=k[1:-1], lower_bound=k[0], upper_bound=k[-1]) - 1", {"x": x, "k": k}))
    theirs = sm.GLM(label, basis, sm.families.Binomial()).fit(cov_type="HC0").get_prediction().summary_frame()
    np.testing.assert_allclose(curve.at(risk).T, theirs[["mean", "mean_ci_lower", "mean_ci_upper"]], atol=1e-4)


def figures_of(tested, risk):
    tested = known_rows(tested)[1]
    index = fit_curve(tested, risk).integrated_index(risk, tested.weight, 0)
    benefit = net_benefit(tested, risk, np.array([0.1, 0.3]))
    groups = grouped_calibration(tested, risk, 5).ravel()
    return np.concatenate([[index.value, index.high], benefit, groups, *ranking_curve(tested, risk, 5)])


@given(st.integers(0, 1000))
def test_weights_equal_repeated_rows(seed):
    label, risk = simulate(300, seed)
    weight = np.random.default_rng(seed).integers(1, 4, 300)
    copies = np.repeat(np.arange(300), weight)
    repeated = figures_of(rows_of(label[copies], patient=copies), risk[copies])
    np.testing.assert_allclose(figures_of(rows_of(label, weight * 1.0), risk), repeated, atol=1e-6)


def test_repeats_do_not_narrow_the_threshold_tables_intervals():
    label, risk = simulate(300)
    thrice = rows_of(np.tile(label, 3), patient=np.tile(np.arange(300), 3), repeat=np.repeat([0, 1, 2], 300))
    once, again = exhibits_of(subject_of(rows_of(label), risk)), exhibits_of(subject_of(thrice, np.tile(risk, 3)))
    pd.testing.assert_frame_equal(once["thresholds"].table, again["thresholds"].table)


@pytest.mark.parametrize("shift", [0, 0.6])
def test_the_index_interval_covers_the_true_index(shift):
    covered = 0
    for seed in range(100):
        label, truth = simulate(500, seed)
        risk = expit(logit(truth) + shift)
        found = fit_curve(rows_of(label), risk).integrated_index(risk, np.ones(500), 0)
        covered += found.low <= np.abs(risk - truth).mean() + 1e-12 <= found.high
    assert covered >= 90


@given(st.integers(0, 1000), st.integers(1, 8))
def test_no_bin_holds_a_few_patients(seed, min_cell):
    label, risk = simulate(200, seed)
    patient = np.arange(200) // 3
    group = np.searchsorted(safe_edges(risk, np.linspace(0, 1, 40), patient, min_cell, label), risk, side="right")
    assert pd.Series(patient).groupby([group, label]).nunique().min() >= min_cell


def test_predictor_sets_are_compared_within_an_arm():
    label, risk = simulate(200)
    arms = {"a [few]": risk[::-1], "a [all]": risk, "b [few]": risk}
    table = exhibits_of(subject_of(rows_of(label), risk, **arms))["paired_differences"].table
    assert list(table["Difference"]) == ["Model minus constant risk", "a [all] minus a [few]"]
    assert float(table["AUROC"][1].split()[0]) > 0.1


def test_what_cannot_be_estimated_says_why():
    risk = np.linspace(0.2, 0.8, 60)
    assert "no events" in exhibits_of(subject_of(rows_of(np.zeros(60, dtype=int)), risk))["roc"].caption
    separated = exhibits_of(subject_of(rows_of((risk > 0.5).astype(int)), risk))
    assert "separate the outcomes perfectly" in separated["calibration_measures"].table["Model"].iloc[-1]
    flat = exhibits_of(subject_of(rows_of(np.arange(60) % 2), np.full(60, 0.5), threshold=np.inf))
    assert flat["thresholds"].table["PPV, %"].iloc[-1] == "not estimable: nobody is flagged"


def test_rates_that_give_away_a_few_patients_are_masked():
    risk = np.append(np.full(2, 0.05), np.full(58, 0.5))
    table = exhibits_of(subject_of(rows_of(np.arange(60) % 2), risk))["thresholds"].table.set_index("Threshold")
    assert table.loc["10% (chosen)"].str.startswith("masked").all()


@given(st.integers(0, 1000))
def test_no_two_thresholds_give_a_few_patients_away_by_subtraction(seed):
    label, risk = simulate(150, seed)
    table = usefulness.chapter(subject_of(rows_of(label), risk, threshold=0.31)).exhibits[1].table
    shown = table[~table["Sensitivity, %"].str.startswith("masked")]
    assert "31% (chosen)" in set(shown["Threshold"])
    for column, total in ("Sensitivity, %", label.sum()), ("Specificity, %", 150 - label.sum()):
        counts = [round(float(cell.split()[0]) * total / 100) for cell in shown[column]]
        assert np.diff(np.unique([0, *counts, total])).min() >= 5
