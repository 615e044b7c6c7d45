"""What a run did, in sentences that the methods paragraph and the checklist share."""

from collections.abc import Iterable

import numpy as np

from prognos import __version__
from prognos.config.protocol import Learner
from prognos.evaluation.context import Context
from prognos.report import design_text
from prognos.report.chapters.search import RULE
from prognos.report.masked_records import mask_endings
from prognos.search.plan import CONSTANT, LOGISTIC, Step
from prognos.search.thinning import thin
from prognos.stats.censoring import Status
from prognos.stats.rounding import digits_for
from prognos.tables.arrays import kind_of

_MOST_NAMED = 25
# Any other method reads well enough under its own name.
_WORDS = {
    "logistic": "ridge logistic regression",
    "spline_logistic": "ridge logistic regression with splines",
    "plain_logistic": "unpenalised logistic regression",
    "xgboost": "XGBoost",
    "network": "a neural network",
    "extra_trees": "extremely randomised trees",
    "random_forest": "a random forest",
    "decision_tree": "a decision tree",
    "discriminant": "discriminant analysis",
    "knn": "k-nearest neighbours",
    "svm": "a support vector machine",
    "robust_scale": "winsorising and standardisation with mean imputation",
}


def describe_methods(context: Context) -> dict[str, str]:
    """By topic, in reading order. A topic on which the study says nothing is empty."""
    study, at_risk = context.study, context.cohort.outcomes[context.outcome]
    return {
        "dates": design_text.dates(study),
        "eligibility": design_text.eligibility(study, context.outcome, bool(at_risk.prevalent)),
        "outcome": _outcome(context),
        "size": _size(context),
        "histories": design_text.histories(study),
        "predictors": _predictors(context),
        "search": _search(context),
        "missing": _missing(context),
        "imbalance": _imbalance(context),
        "threshold": _threshold(context),
        "evaluation": f"Performance was estimated by internal validation ({context.assessment.text}). All modelling "
        "steps, including tuning and model selection, were repeated within each training set, and no patient was in "
        "both a training set and its test set. The final model came from applying the same steps to the whole cohort. "
        "No external validation was done.",
        "measures": "Discrimination was measured by the area under the ROC curve (AUROC) and average precision, "
        "calibration by the calibration slope and the ratio of observed to expected events, and overall accuracy by "
        "the Brier score and log loss. The 95% confidence intervals use a sandwich variance clustered by patient, and "
        "are conditional on the fitted models.",
        "software": f"The analysis used prognos {__version__}.",
    }


def _listed(names: Iterable[str]) -> str:
    *others, last = dict.fromkeys(names)
    mark, final = ("; ", "; and ") if "," in "".join([*others, last]) else (", ", " and ")
    return f"{mark.join(others)}{final}{last}" if others else last


def _in_words(methods: Iterable[str]) -> str:
    return _listed(_WORDS.get(name, name.replace("_", " ")) for name in methods)


def _family(learner: Learner) -> str:
    has_splines = learner.method == "logistic" and any(step.method == "splines" for step in learner.prepare)
    return "spline_logistic" if has_splines else learner.method


def _method(step: Step) -> str:
    """A step's name is its method's, and then any settings."""
    return step.name.partition(" {")[0]


def _outcome(context: Context) -> str:
    study, at_risk = context.study, context.cohort.outcomes[context.outcome]
    text = f"The outcome was {context.model.question.text}. {design_text.ascertainment(study, context.outcome)}"
    if rival := study.competitor(context.outcome) or ", ".join(study.outcomes[context.outcome].competing_event):
        text += f" Patients who first had a competing event ({rival}) were counted as not having the outcome;"
        text += " a tie counted as the outcome."
    elif at_risk.count(Status.CENSORED):
        text += " No competing event was modelled, so follow-up that ended for any other reason counted as censored."
    if at_risk.count(Status.CENSORED):
        names = [context.label(name) for name in at_risk.censoring_depends_on]
        source = f"a ridge Cox model on {_listed(names)}" if names else "the reverse Kaplan-Meier method"
        text += (
            " Loss to follow-up before the horizon was handled by inverse probability of censoring weights, estimated "
            f"by {source}. The observed risk is the Aalen-Johansen estimate."
        )
    return text


def _size(context: Context) -> str:
    sample, count = context.sample, context.sample.predictors.shape[1]
    events = mask_endings(context.cohort.outcomes[context.outcome], context.study.min_cell)[Status.EVENT]
    unit = "records, some from the same patient" if len(np.unique(sample.patient)) < len(sample) else "patients"
    followed = ""
    if follow_up := context.study.follow_up:
        time = context.cohort.outcomes[context.outcome].time
        # In full, it would be one patient's own.
        median = round(float(np.median(time)), digits_for(follow_up.horizon))
        followed = f" Follow-up, to an event or the horizon, had a median of about {median:g} {follow_up.unit}."
    return (
        f"The analysis included {len(sample):,} {unit}, with "
        f"{'a masked number of' if isinstance(events, str) else f'{events:,}'} events, and considered {count:,} "
        f"candidate predictor{'s' * (count > 1)}.{followed}"
    )


def _predictors(context: Context) -> str:
    names = [context.label(str(name)) for name in context.sample.predictors]
    text = f"The candidate predictors were {_listed(names)}. " * (len(names) <= _MOST_NAMED)
    text += "All preprocessing was fitted on training data only."
    if any(kind_of(column) == "text" for _, column in context.sample.predictors.items()):
        text += (
            " Categorical predictors were coded as indicators, with the commonest level as the reference; rare levels "
            "were pooled, or merged with the reference."
        )
    if bounded := [context.label(name) for name in context.cohort.predictors if context.cohort.bounds.get(name)]:
        text += f" Values reported only as below or above a limit ({_listed(bounded)}) were set to that limit."
    return text


def _steps(context: Context) -> list[Step]:
    return [step for arm in context.arms for learner in arm.learners for step in learner.prepare]


def _search(context: Context) -> str:
    search, chosen = context.protocol.search, context.assessment.chosen
    assert chosen.ensemble is not None
    arms = context.protocol.arms.values()
    trials = [trial for fit in context.assessment.final_fits for trial in fit.trials]
    sampled, scored = sum(trial.origin == "sampler" for trial in trials), max(trial.folds for trial in trials)
    text = (
        "Two reference models, a constant risk and ridge logistic regression, were compared with a search over "
        f"{_in_words(_family(each) for arm in arms for each in arm.learners.values())}. For the final model, "
        f"{len(trials)} configurations"
        + (f", {sampled} of them proposed by Optuna (TPE sampler, median pruning)," if sampled else "")
        + f" were scored by log loss in {search.folds}-fold cross-validation"
        + (". " if scored >= search.folds else f", using {scored} of the folds. ")
    )
    if search.ensemble_rounds > 1:
        text += "Except in the reference models, configurations were combined by greedy ensemble selection. "
    text += f"Each candidate model was recalibrated on its out-of-fold predictions. {RULE} "
    if not all(arm.can_be_saved for arm in context.arms):
        text += "Models that could not be saved were compared, but could not be chosen. "
    if chosen.name in (CONSTANT, LOGISTIC):
        reference = "the constant risk" if chosen.name == CONSTANT else "ridge logistic regression"
        return f"{text}The final model was {reference}."
    members, others = chosen.ensemble.members, {arm.name for arm in context.arms} - {CONSTANT, LOGISTIC}
    final = "an ensemble of " * (len(members) > 1) + _in_words(_method(each.learner.step) for each in members)
    return f"{text}The final model was {final}{f' (the arm {chosen.name!r})' * (len(others) > 1)}."


def _imbalance(context: Context) -> str:
    sample, sentences = context.sample, []
    if context.protocol.search.thin:
        known = sample.take(np.flatnonzero(sample.weight > 0))
        if (kept := len(thin(known, context.study.seed))) < len(known):
            sentences.append(
                f"For speed, the final models were fitted on about {kept / len(known):.0%} of the rows with a known "
                "outcome, sampled by outcome and weighted to stand for all. Test patients were not sampled."
            )
    samplers = (each for each in _steps(context) if hasattr(each.method.estimator, "fit_resample"))
    if names := dict.fromkeys(map(_method, samplers)):
        sentences.append(
            f"Where training data were resampled ({', '.join(names)}), risks were recalibrated to the observed event "
            "rate."
        )
    return " ".join(sentences) or "The training data were not resampled to balance the classes."


def _missing(context: Context) -> str:
    gaps, chosen = int(context.sample.predictors.isna().any().sum()), context.assessment.chosen
    if not gaps:
        return "No predictor had missing values."
    assert chosen.ensemble is not None
    text = (
        f"{'One predictor' if gaps == 1 else f'Of the predictors, {gaps:,}'} had missing values. For ridge logistic "
        "regression these were replaced by the mean, with a missingness indicator unless they were very few."
    )
    if chosen.name in (CONSTANT, LOGISTIC):
        return text
    steps = [_method(each.step) for member in chosen.ensemble.members for each in member.chains[0].steps]
    if steps:
        text += f" One or more of the final model's learners used {_in_words(steps)}."
    return f"{text} A learner with no imputation step received missing values as they were."


def _threshold(context: Context) -> str:
    rule, text = context.study.threshold, "The model's output is a probability. The classification threshold was"
    if isinstance(rule, float):
        return f"{text} set by the study at {100 * rule:g}%."
    aim = "maximise Youden's index" if rule == "youden" else f"reach a sensitivity of {100 * rule.sensitivity:g}%"
    return f"{text} chosen to {aim} on the out-of-fold predictions in the training data."
