from dataclasses import astuple, replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from statsmodels.stats.proportion import proportion_confint

from prognos.stats import performance
from prognos.stats.classification import ppv
from prognos.stats.influence import Scorer
from prognos.stats.multiplicity import holm
from prognos.stats.paired import paired_test


def rows_of(label, repeats=1, folds=1, weight=None):
    patient = np.tile(np.arange(len(label)), repeats)
    weight = np.ones(len(label)) if weight is None else weight
    repeat = np.repeat(np.arange(repeats), len(label))
    return performance.Tested(patient, repeat, patient % folds, label[patient], weight[patient])


def cohort(seed=0, rows=800):
    random = np.random.default_rng(seed)
    score = random.normal(-1.2, 1.2, rows)
    return (random.random(rows) < expit(score)).astype(np.int8), expit(score), random


@pytest.mark.parametrize("name", ["auroc", "brier", "log_loss"])
def test_a_figure_has_one_interval_wherever_it_is_shown(name):
    label, risk, random = cohort()
    tested = rows_of(label, repeats=2, folds=3, weight=random.choice([0, 1, 3.0], len(label)))
    risk = np.append(risk, risk**1.3)
    expected = performance.measure(tested, risk, names=[name])[name].estimate()
    assert Scorer(tested).measure(name, risk, risk > 0.5).estimate() == expected


def test_ppv_at_even_prevalence_agrees_with_a_bootstrap():
    label, risk, random = cohort()
    counts = random.multinomial(len(label), np.full(len(label), 1 / len(label)), 2000)
    even = counts / np.where(label, (counts @ label)[:, None], (counts @ (1 - label))[:, None])
    draws = ppv(label, risk > 0.3, even)
    found = Scorer(rows_of(label), balanced=True).measure("ppv", risk, risk > 0.3)
    assert found.value == pytest.approx(draws.mean(), abs=0.003)
    assert np.linalg.norm(found.influence) == pytest.approx(draws.std(), rel=0.06)


@pytest.mark.parametrize("threshold", [0, 0.3, 1])
def test_neither_repeats_nor_the_scale_of_weights_narrow_wilsons_interval(threshold):
    label, risk, _ = cohort()
    tested, flagged = rows_of(label, repeats=20, weight=np.full(len(label), 10.0)), risk > threshold
    found = Scorer(tested).measure("sensitivity", np.tile(risk, 20), np.tile(flagged, 20)).estimate()
    expected = proportion_confint(label[flagged].sum(), label.sum(), method="wilson")
    assert astuple(found)[1:3] == pytest.approx(expected, abs=1e-5)


def test_a_repeat_with_nobody_flagged_is_left_out_and_not_counted_as_zero():
    found = Scorer(rows_of(np.array([0, 1]), repeats=2)).measure("ppv", np.zeros(4), np.array([0, 1, 0, 0]))
    assert (found.value, found.reason) == (1, "nobody is flagged in 1 of 2 repeats, which are left out")


def test_a_single_hold_out_gives_delongs_test_as_in_proc(public_data):
    frame = pd.read_csv(public_data / "oracles/aSAH.csv")
    scorer = Scorer(rows_of((frame["outcome"] == "Poor").to_numpy(np.int8)))
    first, second = (scorer.measure("auroc", frame[name].to_numpy(float), np.empty(0)) for name in ("wfns", "s100b"))
    assert paired_test(first, second, 0.25)[1] == pytest.approx(0.0271757822291882)


def test_equally_good_arms_differ_one_time_in_twenty():
    def p_value(seed):
        label, risk, random = cohort(seed, 300)
        scorer = Scorer(rows_of(label, repeats=5))
        noisy = (np.tile(risk + random.normal(0, 0.1, 300), 5) for _ in range(2))
        return paired_test(*(scorer.measure("auroc", each, each > 0.5) for each in noisy), 0.25)[1]

    assert 0.02 < np.mean([p_value(seed) < 0.05 for seed in range(400)]) < 0.08


def test_models_that_vary_between_splits_get_nadeau_and_bengios_t():
    label, risk, _ = cohort()
    first = Scorer(rows_of(label, folds=4)).measure("brier", risk, risk > 0.5)
    second = replace(first, by_split=first.by_split + np.array([-0.1, 0.1, -0.1, 0.1]))
    # From the table of Student's t: 97.5% lies below 3.182446 with three degrees of freedom.
    margin = 3.182446 * (0.04 / 3 * (1 / 4 + 1 / 3)) ** 0.5
    assert paired_test(first, second, 1 / 3)[0].high == pytest.approx(margin)
    assert paired_test(replace(first, value=first.value + margin), second, 1 / 3)[1] == pytest.approx(0.05, abs=1e-6)


def test_holm_passes_over_undefined_tests():
    assert holm(np.array([0.01, np.nan, 0.04, 0.03])) == pytest.approx([0.03, np.nan, 0.06, 0.06], nan_ok=True)
