"""Whether the risks can be taken at face value."""

from collections.abc import Iterator, Mapping

from prognos.evaluation.appraisal import MODEL
from prognos.evaluation.context import Subject
from prognos.report.calibration_figure import calibration_plot
from prognos.report.curve_figures import LINES, TITLES
from prognos.report.estimates import CONDITIONAL, estimate_text, metric_table, too_few
from prognos.report.exhibit import Chapter, Exhibit
from prognos.search.plan import CONSTANT
from prognos.stats.bins import known_rows
from prognos.stats.calibration_curve import fit_curve
from prognos.stats.estimate import Estimate

_METRICS = ("calibration_intercept", "calibration_slope", "oe_ratio", "brier", "scaled_brier")
_READINGS = {
    "oe_ratio": ("The ratio of observed to expected events", "too high on average", "too low on average"),
    "calibration_slope": ("The calibration slope", "too extreme", "too close to the average"),
}


def chapter(subject: Subject) -> Chapter:
    appraisal, min_cell = subject.assessment, subject.study.min_cell
    rows, tested = known_rows(appraisal.tested)
    risks = {name: appraisal.risks[name][rows] for name in LINES if name in appraisal.risks}
    curves = {name: fit_curve(tested, risk) for name, risk in risks.items()}
    index = {CONSTANT: Estimate(None, reason="a constant risk has no curve")} | {
        name: Estimate(None, reason=curve)
        if isinstance(curve, str)
        else curve.integrated_index(risks[name], tested.weight, subject.study.seed)
        for name, curve in curves.items()
    }
    table = metric_table(appraisal, _METRICS)
    texts = {TITLES[name]: estimate_text(each) for name, each in index.items()}
    table.loc[len(table)] = ["Integrated calibration index", *(texts[title] for title in table.columns[1:])]
    measures = (
        "Ideally the slope and observed over expected are 1, and the intercept and the index 0. The scaled Brier score "
        "is the share of the constant risk's error that is removed, and is often small. The intercept is "
        "fitted with the slope fixed at 1. The index is the mean distance between the smooth curve and the diagonal; "
        f"noise alone raises it, and its interval is conservative. {CONDITIONAL}"
    )
    curve, reason = curves[MODEL], too_few(tested, min_cell)
    smooth = None if isinstance(curve, str) else curve
    caption = reason or (
        (
            "The curve is a logistic regression on a restricted cubic spline of the log odds, or on a line where the "
            "data bear no spline. It is drawn within the 1st to 99th percentile of risk, with a pointwise band. "
            if smooth
            else f"The smooth curve is not estimable: {curve}. "
        )
        + f"Below is the density of risks, whose end bars hold all beyond them. Groups and bars are joined until each "
        f"has at least {min_cell} patients. Any repeats are pooled, and intervals count each patient once."
    )
    figure = None if reason else calibration_plot(tested, risks[MODEL], smooth, min_cell)
    exhibits = (
        Exhibit("calibration", "Calibration curve", caption, figure=figure),
        Exhibit("calibration_measures", "Measures of calibration and overall accuracy", measures, table),
    )
    return Chapter("Calibration", (" ".join(_sentences(appraisal.performance[MODEL], index[MODEL])),), exhibits)


def _sentences(performance: Mapping[str, Estimate], index: Estimate) -> Iterator[str]:
    for metric, (title, below, above) in _READINGS.items():
        found, reading = performance[metric], ""
        if found.low is not None and found.high is not None:
            fault = below if found.high < 1 else above if found.low > 1 else ""
            reading = f", so the risks are {fault}" if fault else ", and its interval includes the ideal of 1"
        yield f"{title} is {estimate_text(found)}{reading}."
    if index.value is not None:
        yield f"On average, predicted and observed risks are {estimate_text(index, 1, 100)} percentage points apart."
