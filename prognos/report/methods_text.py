"""What a run did, in sentences that the methods paragraph and the checklist share."""

import numpy as np

from prognos.evaluation.context import Context
from prognos.report import design_text
from prognos.report.chapters.search import RULE
from prognos.report.masking import count_text, hidden
from prognos.search.plan import CONSTANT, LOGISTIC, Step
from prognos.search.thinning import thin


def describe_methods(context: Context) -> dict[str, str]:
    """By topic, in reading order. A topic on which the study says nothing is empty."""
    study, sample, at_risk = context.study, context.sample, context.cohort.outcomes[context.outcome]
    repeated = len(np.unique(sample.patient)) < len(sample)
    cells = [sample.events, sample.non_events, len(sample) - sample.events - sample.non_events]
    events = count_text(sample.events, study.min_cell, bool(hidden(cells, study.min_cell)[0]))
    outcome = f"The outcome was {context.model.question.text}. {design_text.ascertainment(study, context.outcome)}"
    if rival := study.competitor(context.outcome) or ", ".join(study.outcomes[context.outcome].competing_event):
        outcome += f" A competing event ({rival}) that came first counted as no event."
    if sample.followed:
        names = "; ".join(map(context.label, at_risk.censoring_depends_on))
        source = f"a ridge Cox model of censoring on {names}" if names else "the reverse Kaplan-Meier estimate"
        outcome += (
            " Patients lost before the horizon had no weight, and the others were weighted by the inverse of their "
            f"chance of being followed, from {source}."
        )
    return {
        "dates": design_text.dates(study),
        "eligibility": design_text.eligibility(study, context.outcome, bool(at_risk.prevalent)),
        "size": f"The analysis had {len(sample):,} {'rows, some from the same patient' if repeated else 'patients'}, "
        f"with {events} events and {sample.predictors.shape[1]:,} candidate predictors.",
        "outcome": outcome,
        "histories": design_text.histories(study),
        "predictors": "Categories became indicators against their commonest level, with rare levels pooled or counted "
        "as that level. Each preparation step was fitted on training patients alone.",
        "search": _search(context),
        "imbalance": _imbalance(context),
        "missing": _missing(context),
        "evaluation": f"The whole procedure, with its tuning and choice, was evaluated by {context.assessment.text}, "
        "with no patient on both sides of a split. The registered model came from running it again on the whole "
        "cohort. This run did not validate it on other data.",
        "measures": "Discrimination was measured by AUROC and average precision, calibration by its slope and by "
        "observed over expected events, and overall accuracy by the Brier score and log loss. The 95% intervals are by "
        "patient and conditional on the fitted models: they leave out the variation from fitting again.",
        "threshold": _threshold(context),
    }


def _steps(context: Context) -> list[Step]:
    return [step for arm in context.arms for learner in arm.learners for step in learner.prepare]


def _search(context: Context) -> str:
    search, chosen = context.protocol.search, context.assessment.chosen
    assert chosen.ensemble is not None
    others = ", ".join(context.protocol.arms)
    methods = dict.fromkeys(each.method for arm in context.protocol.arms.values() for each in arm.learners.values())
    trials = [trial for fit in context.assessment.final_fits for trial in fit.trials]
    sampled, scored = sum(trial.origin == "sampler" for trial in trials), max(trial.folds for trial in trials)
    folds = search.folds if scored >= search.folds else f"{scored} of {search.folds}"
    text = (
        f"A constant risk and ridge logistic regression were compared with the protocol's arms ({others}), "
        f"whose learners were {', '.join(methods)}. The final search ran {len(trials)} trials"
        + (f", {sampled} of them proposed by Optuna's TPE sampler under median pruning," if sampled else "")
        + f" and scored them by log loss on {folds} inner folds. "
    )
    if search.ensemble_rounds > 1:
        text += "The trials of each of the protocol's arms were combined by greedy selection on their log odds. "
    members = ", ".join(dict.fromkeys(member.name for member in chosen.ensemble.members))
    return (
        f"{text}Each arm's risks were recalibrated on its out-of-fold predictions. {RULE} "
        f"The registered arm was '{chosen.name}'" + ("." if members == chosen.name else f" ({members}).")
    )


def _imbalance(context: Context) -> str:
    sample, sentences = context.sample, []
    if context.protocol.search.thin:
        known = sample.take(np.flatnonzero(sample.weight > 0))
        if (kept := len(thin(known, context.study.seed))) < len(known):
            sentences.append(
                f"For speed, the final models were fitted on about {kept / len(known):.0%} of the rows with a known "
                "outcome, sampled by outcome and weighted to stand for all. Test patients were not sampled."
            )
    if names := dict.fromkeys(each.name for each in _steps(context) if hasattr(each.method.estimator, "fit_resample")):
        sentences.append(
            f"Where an arm resampled its training rows ({', '.join(names)}), its risks were recalibrated to the real "
            "event rate."
        )
    return " ".join(sentences) or "The classes were not rebalanced by resampling."


def _missing(context: Context) -> str:
    gaps, chosen = int(context.sample.predictors.isna().any().sum()), context.assessment.chosen
    if not gaps:
        return "No predictor had a missing value."
    assert chosen.ensemble is not None
    steps = dict.fromkeys(each.step.name for member in chosen.ensemble.members for each in member.chains[0].steps)
    text = (
        f"Values were missing in {gaps} of the predictors. Ridge logistic regression put the mean and an indicator in "
        "place of a gap."
    )
    if chosen.name not in (CONSTANT, LOGISTIC):
        text += f" The registered model's preparation steps were: {', '.join(steps) or 'none'}."
        text += " A gap that no step filled reached the learner as missing."
    return text


def _threshold(context: Context) -> str:
    rule = context.study.threshold
    if isinstance(rule, float):
        return f"The model gives a probability, and the study fixed the threshold at {100 * rule:g}%."
    aim = "maximise Youden's index" if rule == "youden" else f"reach a sensitivity of {100 * rule.sensitivity:g}%"
    return f"The model gives a probability. Its threshold was chosen to {aim} on training patients' out-of-fold risks."
