"""What the figures show, in plain words. No sentence claims more than its interval does."""

import pandas as pd

from prognos.evaluation.appraisal import MODEL, SCORE, Appraisal
from prognos.evaluation.assessment import Assessment
from prognos.evaluation.context import Subject
from prognos.evaluation.criteria import Verdict
from prognos.report.exhibit import Chapter, Exhibit
from prognos.report.masked_records import mask_endings
from prognos.report.masking import count_text
from prognos.search.plan import CONSTANT, LOGISTIC
from prognos.stats.censoring import Status
from prognos.stats.estimate import Estimate
from prognos.stats.metrics import METRICS

RIVALS = {CONSTANT: "one constant risk for everyone", LOGISTIC: "logistic regression", SCORE: "the existing score"}
_COLUMNS = {MODEL: "Model", LOGISTIC: "Logistic regression", SCORE: "Existing score", CONSTANT: "Constant risk"}
INTERNAL = "It is validated internally only, and may do worse at another place or time."


def chapter(subject: Subject, version: str, verdict: Verdict | None) -> Chapter:
    """Without a verdict, the patients are external ones."""
    exhibits = [_performance(subject.assessment)]
    paragraphs = list(findings(subject))
    if verdict:
        decision = "was promoted to Production" if verdict.promoted else "was not promoted"
        paragraphs.append(f"{version} {decision}: {verdict.reason}. {INTERNAL}")
        table = pd.DataFrame([("Met" if each.met else "Not met", each.text) for each in verdict.criteria])
        table.columns = ["Result", "Criterion"]
        exhibits.append(Exhibit("promotion", "The promotion policy", table=table))
    return Chapter("Verdict", tuple(paragraphs), tuple(exhibits))


def findings(subject: Subject) -> tuple[str, str, str]:
    """For whom and of what; how good; how well calibrated."""
    appraisal, sample, least = subject.assessment, subject.sample, subject.study.min_cell
    population = " and ".join(each.text for each in subject.model.contract.population) or "like those of this cohort"
    events = mask_endings(subject.cohort.outcomes[subject.outcome], least)[Status.EVENT]
    counted = (
        "a masked number of events"
        if isinstance(events, str)
        else f"{events:,} events, an observed risk of {sample.observed_risk:.1%}"
    )
    question = (
        f"This model gives the risk of {subject.model.question.text}, for patients {population}. The cohort has "
        f"{count_text(len(sample), least)} rows at risk and {counted}."
    )
    own = appraisal.performance[MODEL]
    rivals = " ".join(_against(appraisal, name) for name in RIVALS if name in appraisal.draws)
    quality = f"On patients that it never saw ({appraisal.text}), its AUROC is {own['auroc'].text()}. {rivals}"
    quality += _recipe(appraisal) if isinstance(appraisal, Assessment) else ""
    return question, quality, f"{_level(own['oe_ratio'])} {_spread(own['calibration_slope'])}"


def model_card(subject: Subject) -> str:
    """Plain text: a registry shows its descriptions as Markdown."""
    inputs = ", ".join(subject.model.inputs[:40]) + (", ..." if len(subject.model.inputs) > 40 else "")
    parts = (*findings(subject), f"Inputs: {inputs}.", f"{INTERNAL} Research software, not a medical device.")
    return "\n\n".join(parts).translate({ord(sign): f"\\{sign}" for sign in "\\[<*`"})[:4900]


def _recipe(assessment: Assessment) -> str:
    name, splits = assessment.chosen.name, assessment.results[MODEL]
    if (same := sum(result.fit.name == name for result in splits)) == len(splits):
        return ""
    alone = f"an AUROC of {assessment.performance[name]['auroc'].text()}" if name in assessment.risks else "no score"
    return (
        f" These figures are for the whole recipe, which chooses an arm anew in each split. On everyone it chose "
        f"'{name}', which is registered, as it did in {same} of {len(splits)} splits. That arm alone has {alone}."
    )


def _against(appraisal: Appraisal, name: str) -> str:
    if appraisal.draws[name] is appraisal.draws[MODEL]:
        return f"In every split, the search settled on {RIVALS[name]}."
    gain = (appraisal.draws[name]["log_loss"] - appraisal.draws[MODEL]["log_loss"]).estimate()
    if gain.low is None or gain.high is None:
        return f"It cannot be compared with {RIVALS[name]}: {gain.reason}."
    finding = "better than" if gain.low > 0 else "worse than" if gain.high < 0 else "not clearly different from"
    return f"By log loss, it is {finding} {RIVALS[name]}: the gain is {gain.text(4)}."


def _level(ratio: Estimate) -> str:
    finding = _side(ratio, "too high on average", "too low on average", "not clearly too high or too low on average")
    return f"Its risks are {finding}: observed over expected is {ratio.text(2)}."


def _spread(slope: Estimate) -> str:
    finding = _side(slope, "too far apart", "too close together", "not clearly too far apart or too close together")
    return f"They are {finding}: the calibration slope is {slope.text(2)}."


def _side(estimate: Estimate, below: str, above: str, neither: str) -> str:
    if estimate.low is None or estimate.high is None:
        return "not open to this check"
    return below if estimate.high < 1 else above if estimate.low > 1 else neither


def _performance(appraisal: Appraisal) -> Exhibit:
    table = pd.DataFrame({"Measure": [metric.title for metric in METRICS.values()]})
    for name, title in _COLUMNS.items():
        if name in appraisal.performance:
            table[title] = [appraisal.performance[name][key].text() for key in METRICS]
    caption = "With 95% intervals by patient, which are conditional on the fitted models."
    return Exhibit("performance", "Performance on unseen patients", caption, table)
