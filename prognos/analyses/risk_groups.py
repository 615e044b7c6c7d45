"""Low and high risk, either side of Youden's threshold, for the recipe that is registered."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from prognos.analyses._ways import OURS, Reading, readings, split_thresholds, splits_text
from prognos.evaluation.assessment import MODEL
from prognos.evaluation.context import Context
from prognos.report.exhibit import Exhibit
from prognos.report.masking import MASKED, hidden_cells, pooled_runs
from prognos.report.style import BLUE, GREY, ORANGE, SKY, VERMILION, new_panels
from prognos.search.arm import OutOfFold
from prognos.stats.bins import safe_edges
from prognos.stats.influence import Scorer
from prognos.stats.performance import Tested
from prognos.stats.thresholds import roc_points, youden_threshold

TITLE = "Risk groups"
MAX_BINS, MIN_PER_BIN = 40, 25


def analyse(context: Context) -> list[Exhibit]:
    assessment, inner = context.assessment, context.assessment.chosen.out_of_fold
    if inner is None or np.isinf(threshold := youden_threshold(inner.label, inner.risk, inner.weight)):
        return [Exhibit("risk_groups", TITLE, "The registered model ranks no better than chance, so it has no groups.")]
    tested, reading, scorer = assessment.tested, readings(assessment, MODEL)[OURS], Scorer(assessment.tested)
    found, cleared = (
        scorer.measure(name, reading.risk, reading.flagged).estimate().text() for name in ("sensitivity", "specificity")
    )
    rows, min_cell = tested.repeat == 0, context.study.min_cell
    first = Tested(
        tested.patient[rows], tested.repeat[rows], tested.fold[rows], tested.label[rows], tested.weight[rows]
    )
    reading = Reading(reading.risk[rows], reading.flagged[rows])
    table = _groups(first, reading)
    counts = ("Patients", "Events", "Others")
    if hidden_cells(table[list(counts)].to_numpy(), min_cell).any():
        found = cleared = MASKED
    thresholds = split_thresholds(assessment.results[MODEL])
    thresholds = thresholds[np.isfinite(thresholds)]
    spread = f" (from {thresholds.min():.1%} to {thresholds.max():.1%})" if len(thresholds) > 1 else ""
    caption = (
        f"Youden's threshold for the registered model is a risk of {threshold:.2%}, from its out-of-fold risks. It "
        f"maximises sensitivity plus specificity, and takes no account of harms and benefits. {splits_text(assessment)}"
        f" Each chose its own threshold without its test patients{spread}. On those, sensitivity is {found} and "
        f"specificity {cleared}. The groups and the ranking show the test patients"
        f"{' of the first repeat' * bool(tested.repeat.any())}; risks are weighted, with 95% intervals."
    )
    figure, (left, right) = new_panels([("Threshold", ""), ("Test patients, ranked by predicted risk", "Risk")])
    _plot_choice(left, inner, threshold, min_cell)
    _plot_ranking(right, first, reading.risk, threshold, min_cell)
    for axis in left.xaxis, left.yaxis, right.xaxis, right.yaxis:
        axis.set_major_formatter(PercentFormatter(1))
    metrics = {assessment.chosen.name: {"youden_threshold": threshold}}
    return [Exhibit("risk_groups", TITLE, caption, table, figure, counts=counts, arm_metrics=metrics)]


def _groups(tested: Tested, reading: Reading) -> pd.DataFrame:
    scorer, rows = Scorer(tested), []
    for name, inside in ("Low risk", ~reading.flagged), ("High risk", reading.flagged):
        predicted, observed = (
            scorer.ratio(each * inside, inside, "nobody with a known outcome is in this group").estimate()
            for each in (reading.risk, tested.label)
        )
        patients, events = (len(pd.unique(tested.patient[of])) for of in (inside, inside & (tested.label == 1)))
        risks = predicted.value, observed.value, observed.low, observed.high
        rows.append([name, patients, events, patients - events, *np.array(risks, dtype=float), observed.reason])
    columns = ["Group", "Patients", "Events", "Others", "Predicted risk", "Observed risk", "Low", "High", "Notes"]
    return pd.DataFrame(rows, columns=columns)


def _plot_choice(axes: Axes, inner: OutOfFold, threshold: float, min_cell: int) -> None:
    thresholds, found, false_alarms = roc_points(inner.label, inner.risk, inner.weight)
    grid = np.linspace(0, max(np.quantile(inner.risk, 0.995), 1.1 * threshold), 201)
    widest, grid = grid[-1], np.r_[0, safe_edges(inner.risk, grid[1:], inner.patient, min_cell, inner.label)]
    at = np.searchsorted(-thresholds, -grid, side="right") - 1
    axes.plot(grid, found[at], color=BLUE, label="Sensitivity")
    axes.plot(grid, 1 - false_alarms[at], "-.", color=ORANGE, label="Specificity")
    axes.plot(grid, (found - false_alarms)[at], color=GREY, label="Youden's index")
    axes.axvline(threshold, linestyle="--", color=VERMILION, linewidth=1)
    axes.set(title="Choosing the threshold, out of fold", xlim=(0, widest), ylim=(0, 1.01))
    axes.legend(frameon=False, loc="center right")


def _plot_ranking(axes: Axes, tested: Tested, risk: np.ndarray, threshold: float, min_cell: int) -> None:
    """In bins, so that no mark is one patient, and no bar a small count."""
    known = np.flatnonzero(tested.weight > 0)
    # Ties go by the patient's hashed key, since the file's order may follow the outcome.
    ranked = known[np.lexsort((tested.patient[known], risk[known]))]
    bins = np.array_split(ranked, np.clip(len(ranked) // MIN_PER_BIN, 1, MAX_BINS))
    bins = [np.concatenate(bins[run]) for run in pooled_runs([tested.label[rows] for rows in bins], min_cell)]
    predicted, observed = (
        [np.average(each[rows], weights=tested.weight[rows]) for rows in bins] for each in (risk, tested.label)
    )
    edges = np.cumsum([0, *(tested.weight[rows].sum() for rows in bins)]) / tested.weight.sum()
    centres = (edges[1:] + edges[:-1]) / 2
    axes.bar(centres, observed, 0.88 * np.diff(edges), color=SKY, label="Observed")
    axes.plot(centres, predicted, ".-", color=BLUE, label="Predicted")
    axes.axhline(threshold, linestyle="--", color=VERMILION, linewidth=1, label=f"Threshold, {threshold:.1%}")
    axes.set(title=f"Ranked risk, in {len(bins)} groups", xlim=(0, 1))
    axes.legend(frameon=False, loc="upper left")
