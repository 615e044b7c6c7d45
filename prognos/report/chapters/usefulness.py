"""What acting on the risks would do."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from prognos.config.reporting import Threshold
from prognos.evaluation.appraisal import MODEL
from prognos.evaluation.context import Subject
from prognos.report.curve_figures import LINES, decision_plot
from prognos.report.estimates import CONDITIONAL, estimate_text, too_few
from prognos.report.exhibit import Chapter, Exhibit
from prognos.report.masked_thresholds import masked_thresholds
from prognos.report.masking import MASKED
from prognos.stats.bins import known_rows
from prognos.stats.classification import RATES
from prognos.stats.curves import benefit
from prognos.stats.estimate import Estimate
from prognos.stats.influence import Scorer
from prognos.stats.performance import Tested
from prognos.stats.scales import wald

_ROUND = np.append(np.outer([1e-5, 1e-4, 1e-3, 1e-2], [1, 2, 5]), [*np.arange(1, 10) / 10, 0.95]).round(5)
_RATES = {f"{RATES[name].title}, %": RATES[name] for name in ("sensitivity", "specificity", "ppv", "npv")}
_FLAGGED, _BENEFIT, _GAIN = "Flagged per 1,000", "Net benefit per 1,000", "Gain over all or none"


@dataclass(frozen=True)
class _Row:
    threshold: float
    cells: dict[str, str]
    gains: bool = False
    """The interval shows more net benefit than treating all and treating none."""


def chapter(subject: Subject) -> Chapter:
    appraisal, min_cell = subject.assessment, subject.study.min_cell
    known, tested = known_rows(appraisal.tested)
    if reason := too_few(tested, min_cell):
        return Chapter("Usefulness", (reason,))
    risks = {name: appraisal.risks[name][known] for name in LINES if name in appraisal.risks}
    own, scorer = appraisal.threshold[known], Scorer(tested)
    typical = float(np.quantile(own, 0.5, weights=tested.weight, method="inverted_cdf"))
    varies = own.min() < own.max()
    rounds = _round_thresholds(float(np.average(tested.label, weights=tested.weight)))
    # The chosen threshold comes first, so that its neighbours give way to it.
    flags = [(typical, risks[MODEL] >= own), *((at, risks[MODEL] >= at) for at in rounds if varies or at != typical)]
    secrets = masked_thresholds(tested, [flagged for _, flagged in flags], min_cell)
    chosen, *others = (_row(tested, scorer, *each, secret) for each, secret in zip(flags, secrets, strict=True))
    rows = sorted([*others, chosen], key=lambda row: row.threshold)
    mark = " (chosen; median over folds)" if varies else " (chosen)"
    table = pd.DataFrame({"Threshold": _percent(row.threshold) + mark * (row is chosen)} | row.cells for row in rows)
    top = max(rounds[-1], min(0.99, 1.1 * typical) if typical < 1 else 0)
    curve = (
        "Net benefit counts the events that are treated, less the non-events that are treated times the threshold's "
        "odds. A model is of use at the thresholds where it lies above both treating all and treating none."
    )
    rates = (
        "A patient is flagged at or above the threshold. The gain is the net benefit less that of the better of "
        f"treating all and treating none. A row is masked if it would give away a count under {min_cell}, alone or "
        "subtracted from another. "
        + "In the chosen row, each fold's patients are flagged by that fold's own threshold. " * bool(varies)
        + CONDITIONAL
    )
    exhibits = (
        Exhibit("decision_curve", "Decision curve", curve, figure=decision_plot(tested, risks, top, min_cell)),
        Exhibit("thresholds", "What each threshold would do", rates, table),
    )
    return Chapter("Usefulness", (" ".join(_sentences(subject.study.threshold, chosen, rows)),), exhibits)


def _round_thresholds(prevalence: float) -> list[float]:
    """From a fifth of the outcome's odds to twelve times them."""
    ratio = _ROUND / (1 - _ROUND) * (1 - prevalence) / prevalence
    return _ROUND[(ratio >= 0.2) & (ratio <= 12)].tolist() or [0.5]


def _percent(threshold: float) -> str:
    return f"{100 * threshold:.3g}%" if np.isfinite(threshold) else "Flag nobody"


def _row(tested: Tested, scorer: Scorer, threshold: float, flagged: np.ndarray, secret: str) -> _Row:
    label, flag = tested.label.astype(float), flagged.astype(float)
    cells = {_FLAGGED: estimate_text(scorer.ratio(flag, np.ones_like(flag), "").estimate(), 0, 1000)}
    for title, rate in _RATES.items():
        cells[title] = estimate_text(scorer.ratio(*rate.terms(label, flag), rate.undefined).estimate(), 1, 100)
    net = gain = Estimate(None, reason="no threshold weighs the harms")
    if threshold < 1:
        each = benefit(label, threshold)
        net, gain = _mean(scorer, each * flag), _mean(scorer, each * (flag - (tested.weight @ each > 0)))
    cells |= {_BENEFIT: estimate_text(net, 1, 1000), _GAIN: estimate_text(gain, 1, 1000)}
    if secret:
        # With the totals, any one rate would give all four cells away.
        cells = dict.fromkeys(cells, MASKED) | {_FLAGGED: f"{MASKED}: {secret}"}
    return _Row(threshold, cells, gains=(gain.low or 0) > 0)


def _mean(scorer: Scorer, values: np.ndarray) -> Estimate:
    return replace(scorer.ratio(values, np.ones_like(values), "", is_share=False), scale=wald).estimate()


def _sentences(rule: Threshold, chosen: _Row, rows: list[_Row]) -> Iterator[str]:
    if isinstance(rule, float):
        yield f"The threshold of {_percent(chosen.threshold)} is the study's own."
    elif not np.isfinite(chosen.threshold):
        yield "No threshold did better than chance on the training patients."
    else:
        aim = "by Youden's index" if rule == "youden" else f"for a sensitivity of {_percent(rule.sensitivity)}"
        yield f"The threshold of about {_percent(chosen.threshold)} was chosen {aim}, without the test patients."
    if np.isfinite(chosen.threshold) and chosen.cells[_BENEFIT] != MASKED:
        flagged, found, cleared = (chosen.cells[title] for title in (_FLAGGED, *list(_RATES)[:2]))
        yield f"It flags {flagged} per 1,000 patients. In percent, sensitivity is {found} and specificity {cleared}."
    if useful := dict.fromkeys(_percent(row.threshold) for row in rows if row.gains):
        listed = ", ".join(useful)
        yield f"The model is shown to have more net benefit than treating all or none only at: {listed}."
    else:
        yield "At no threshold in the table is the model shown to have more net benefit than treating all or none."
