from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import prognos
from prognos.analyses import comparison, confusion_matrices, pairwise_tests, risk_groups, roc_curves
from prognos.analyses._ways import OURS, readings
from prognos.config.protocol import Protocol
from prognos.errors import InputError
from prognos.evaluation.assessment import assess
from prognos.evaluation.splits import plan_splits
from prognos.evaluation.units import plan_units, run_unit
from prognos.search.plan import plan_arms
from tests.synthetic import lay_workspace, patients, sample_of, write_yaml

PROTOCOL = {
    "arms": {
        "splines": {"method": "logistic", "prepare": ["robust_scale", "splines"]},
        "resampled": {"method": "logistic", "prepare": ["robust_scale", "smote"]},
        "neighbours": {"method": "knn", "prepare": ["robust_scale"]},
        "broken": {"method": "logistic", "settings": {"C": -1}},
    },
    "search": {"trials": 0, "folds": 2},
    "evaluation": {"scheme": "kfold", "folds": 2, "repeats": 8, "score_training": True},
}


@pytest.fixture(scope="module")
def context(tmp_path_factory):
    protocol, sample = Protocol.model_validate(PROTOCOL), sample_of(patients())
    sample = sample.with_weights(np.where(sample.label, 1, np.resize([0, 1.5, 1.5], len(sample))))
    arms, scheme = plan_arms(protocol, tmp_path_factory.mktemp("arms")), plan_splits(sample, protocol.evaluation, 0)
    results = [each for unit in plan_units("death", sample, arms, scheme, 0, True) for each in run_unit(unit)]
    return SimpleNamespace(
        study=SimpleNamespace(min_cell=5), arms=arms, sample=sample, assessment=assess(sample, arms, scheme, results)
    )


@pytest.fixture(scope="module")
def table(context):
    return comparison.analyse(context, balanced=True)[0].table.set_index("Arm")


def test_each_arm_has_a_row_and_its_status(table):
    statuses = {"constant": "", "logistic": "", "neighbours": "cannot be saved", "broken": "failed"}
    assert table["Status"].to_dict().items() >= (statuses | {"splines": "registered"}).items()
    assert "'C'" in table.loc["broken", "Notes"]
    assert table.loc["broken"].drop(["Status", "Notes"]).isna().all()


def test_the_constant_has_no_ppv_and_says_why(table):
    constant = table.loc["constant"]
    assert constant[["PPV", "PPV (paper)", "PPV (50%)", "PPV (paper, training)"]].isna().all()
    assert "nobody is flagged" in constant["Notes"]
    assert constant["Accuracy (50%)"] == pytest.approx(0.5)


def test_resampling_spoils_the_papers_brier_score_and_not_ours(table):
    assert table.loc["resampled", "Brier (paper)"] > table.loc["constant", "Brier"] > table.loc["resampled", "Brier"]


def test_the_outcomes_of_test_patients_do_not_move_a_threshold(context):
    assessment = context.assessment
    flipped = replace(assessment, tested=replace(assessment.tested, label=1 - assessment.tested.label))
    flagged = readings(assessment, "splines")[OURS].flagged
    assert 0.1 < flagged.mean() < 0.9
    assert np.array_equal(flagged, readings(flipped, "splines")[OURS].flagged)


def test_a_misspelt_metric_is_named(context):
    with pytest.raises(InputError, match=r"no metric 'aurok'.*auroc"):
        comparison.analyse(context, columns=("aurok",))


def test_a_real_difference_survives_holms_adjustment(context):
    tests = pairwise_tests.analyse(context, metrics=("auroc", "ppv"))[0].table
    pair = tests.query("First == 'constant' and Second == 'splines' and Way == 'ours'").set_index("Metric")
    assert pair.loc["AUROC", "p"] < pair.loc["AUROC", "p (Holm)"] < 0.001
    assert np.isnan(pair.loc["PPV", "p (Holm)"])


def test_counts_are_of_one_repeat(context):
    sample, (matrices,), (groups,) = context.sample, confusion_matrices.analyse(context), risk_groups.analyse(context)
    assert set(matrices.table[list(matrices.counts)].sum(axis=1)) == {sample.events + sample.non_events}
    assert groups.table[list(groups.counts)].sum().tolist() == [len(sample), sample.events, len(sample) - sample.events]
    assert groups.table["High"][0] < groups.table["Low"][1]


def test_the_total_of_events_gives_no_masked_cell_of_a_matrix_away(context):
    strict = SimpleNamespace(**vars(context) | {"study": SimpleNamespace(min_cell=120)})
    table = confusion_matrices.analyse(strict)[0].table
    masked = table[list(confusion_matrices.CELLS)].apply(pd.to_numeric, errors="coerce").isna().to_numpy()
    assert masked.any() and not masked.all()
    assert np.array_equal(masked[:, ::2], masked[:, 1::2])


def test_each_roc_curve_encloses_its_auroc(context):
    for line in roc_curves.analyse(context)[0].figure.axes[0].lines:
        area = np.trapezoid(line.get_ydata(), line.get_xdata())
        assert area == pytest.approx(float(line.get_label().split()[0]), abs=0.004)


def test_a_protocol_on_one_hold_out_leaves_every_table_and_figure(tmp_path):
    tables = ["comparison", "pairwise_tests", "confusion_matrices", "risk_groups"]
    figures = ["reliability", "roc_curves"]
    root = lay_workspace(tmp_path)
    changes = {"arms": {"splines": PROTOCOL["arms"]["splines"]}, "evaluation": {"scheme": "holdout"}}
    write_yaml(root / "protocols/quick.yaml", PROTOCOL | changes | {"analyses": tables + figures})
    (outcome,) = prognos.run("ward", workspace=root, jobs=1).outcomes
    left = {path.name for path in root.rglob("*.*")}
    assert left >= {f"{name}.csv" for name in tables} | {f"{name}.pdf" for name in figures}
    headline = pd.DataFrame(outcome.tables[0].rows).round(3).to_string(index=False)
    assert max(map(len, headline.splitlines())) <= 120
