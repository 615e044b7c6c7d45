"""The arms and trials of the final search, and why one arm was registered."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from prognos.evaluation.assessment import MODEL, Assessment
from prognos.evaluation.context import Context
from prognos.report.exhibit import Chapter, Exhibit
from prognos.report.search_figures import history_plot, importance_plot
from prognos.search.arm import ArmFit
from prognos.search.plan import CONSTANT, LOGISTIC

LOSS = "Out-of-fold log loss"
RULE = (
    "The candidate with the lowest out-of-fold log loss was chosen, unless the constant risk or, failing that, ridge "
    "logistic regression came within one standard error of it."
)


def chapter(context: Context) -> Chapter:
    assessment = context.assessment
    fits, chosen, results = assessment.final_fits, assessment.chosen, assessment.results[MODEL]
    best = min((fit for fit in fits if fit.out_of_fold and fit.can_be_saved), key=_loss)
    why = f"'{chosen.name}' was registered, with a log loss of {_loss(chosen):.4f}"
    why += ", the lowest." if chosen is best else f": a tie with the {_loss(best):.4f} of '{best.name}'."
    same = sum(result.fit.name == chosen.name for result in results)
    repeated = (
        f"The evaluation made this choice anew without its test patients, and chose the same arm in {same} of "
        f"{len(results)} {'split' if len(results) == 1 else 'splits'}."
    )
    caption = (
        "The final search, which fitted the registered model. These losses guided the choice, so they are optimistic: "
        "quote those of the test patients. An arm's loss includes a small charge for any learner that stopped on the "
        "folds that score it, which a trial's does not. Only an arm that can be saved is a candidate."
    )
    arms = pd.DataFrame([_arm(fit, best, assessment) for fit in fits])
    exhibits = (Exhibit("search_arms", "Arms", caption, arms), _members(chosen), _trials(fits), *_optuna(assessment))
    return Chapter("The search", (f"{RULE} {why} {repeated}",), exhibits)


def _loss(fit: ArmFit) -> float:
    return fit.out_of_fold.loss if fit.out_of_fold else float("nan")


def _arm(fit: ArmFit, best: ArmFit, assessment: Assessment) -> dict[str, object]:
    if fit is assessment.chosen:
        decision = "Registered: the lowest loss" if fit is best else "Registered: simpler, and tied with the lowest"
    elif fit.out_of_fold is None:
        decision = f"Failed: {fit.error}"
    elif not fit.can_be_saved:
        decision = "Compared only: it cannot be saved"
    else:
        decision = "Tied with a simpler arm" if _loss(fit) <= _loss(assessment.chosen) else "A higher loss"
    states = [trial.state for trial in fit.trials]
    counts = {"Trials": len(states), "Pruned": states.count("pruned"), "Failed": states.count("failed")}
    return {"Arm": fit.name, LOSS: _loss(fit), **counts, "Seconds": round(fit.seconds, 2), "Decision": decision}


def _settings(settings: Mapping[str, Any]) -> str:
    pairs = (f"{key} {value:.3g}" if isinstance(value, float) else f"{key} {value}" for key, value in settings.items())
    return ", ".join(pairs) or "as in the protocol"


def _members(chosen: ArmFit) -> Exhibit:
    assert chosen.ensemble is not None
    rows = [
        (each.name, _settings(each.settings), each.share, each.coefficient, len(each.chains))
        for each in sorted(chosen.ensemble.members, key=lambda each: -each.share)
    ]
    caption = (
        f"The model's log odds are {chosen.ensemble.intercept:.4f} plus each member's log odds times its coefficient, "
        "which is its share after recalibration. A member with several fits is their average."
    )
    table = pd.DataFrame(rows, columns=["Learner", "Settings", "Share", "Coefficient", "Fits"])
    return Exhibit("search_members", "Members of the registered model", caption, table)


def _trials(fits: tuple[ArmFit, ...]) -> Exhibit:
    rows = [
        {
            "Arm": fit.name,
            "Trial": trial.number,
            "Learner": trial.learner,
            "Settings": _settings(trial.settings),
            "Proposed by": "protocol" if trial.origin == "portfolio" else "Optuna",
            "State": f"failed: {trial.error}" if trial.error else trial.state,
            "Folds": trial.folds,
            LOSS: trial.log_loss,
            "Seconds": round(trial.seconds, 2),
        }
        for fit in fits
        for trial in fit.trials
    ]
    caption = "A pruned trial was stopped before its last fold, so it has no loss."
    return Exhibit("search_trials", "Trials", caption, pd.DataFrame(rows))


def _optuna(assessment: Assessment) -> Iterator[Exhibit]:
    """Of the registered arm; or, where a baseline was registered, of the best other arm."""
    fitted = [fit for fit in assessment.final_fits if fit.out_of_fold]
    fit = min(fitted, key=lambda fit: (fit.name in (CONSTANT, LOGISTIC), fit is not assessment.chosen, _loss(fit)))
    caption = "Each trial's loss on the inner folds, in the order tried."
    yield Exhibit("optuna_history", f"The search of '{fit.name}'", caption, figure=history_plot(fit.trials))
    if fit.importances:
        complete = sum(trial.state == "complete" for trial in fit.trials)
        caption = (
            f"Optuna's estimate for '{fit.name}'. The arm has {complete} complete trials, and few give a rough guide."
        )
        yield Exhibit("optuna_importances", "Settings that mattered", caption, figure=importance_plot(fit.importances))
