import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from prognos.stats.association import chi_square, single_factor, spearman

pytestmark = pytest.mark.filterwarnings("error")


def contingency(values, y):
    return stats.chi2_contingency(stats.contingency.crosstab(values, y).count, correction=False)[:2]


@settings(max_examples=15)
@given(st.integers(0, 1000))
def test_each_test_is_scipys_on_the_rows_without_a_gap(seed):
    random = np.random.default_rng(seed)
    y = random.integers(2, size=200)
    X = np.c_[random.random(200) < 0.3 + 0.1 * y, random.integers(4, size=200), random.normal(y / 3)]
    X[random.random(X.shape) < 0.1] = np.nan
    tables, ranks, singles = np.array(chi_square(X, y)), np.array(spearman(X, y)), single_factor(X, y).p_values
    for column, values in enumerate(X.T):
        x, t = values[~np.isnan(values)], y[~np.isnan(values)]
        assert tables[:, column] == pytest.approx(contingency(pd.qcut(x, 5, labels=False) if column == 2 else x, t))
        assert ranks[:, column] == pytest.approx(tuple(stats.spearmanr(x, t)))
        whitney = stats.mannwhitneyu(x[t == 1], x[t == 0], use_continuity=False).pvalue
        assert singles[column] == pytest.approx(whitney if column else contingency(x, t)[1])


def test_spearman_takes_a_measurement_with_gaps_as_its_target():
    x, target = np.random.default_rng(0).normal(size=(2, 50))
    target[:5] = np.nan
    assert np.ravel(spearman(x[:, None], target)) == pytest.approx(tuple(stats.spearmanr(x[5:], target[5:])))


@pytest.mark.parametrize("sign", [1, -1])
def test_a_count_that_is_mostly_zero_is_still_tested(sign):
    count = np.r_[np.zeros(180), 1:21]
    assert chi_square(sign * count[:, None], count > 0).statistics == pytest.approx([200])


@pytest.mark.parametrize("test", [chi_square, single_factor, spearman])
def test_what_does_not_vary_has_no_result(test):
    X = np.c_[np.full(20, np.nan), np.ones(20), np.arange(20)]
    assert np.isnan(test(X, np.arange(20) % 2).p_values).tolist() == [True, True, False]
    assert np.isnan(test(X, np.zeros(20))).all()
