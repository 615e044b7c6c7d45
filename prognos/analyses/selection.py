"""The columns that an arm's selection keeps, how often across splits, and recursive elimination's curve."""

from collections import Counter

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from prognos.analyses._applies import InapplicableError, or_reason
from prognos.analyses._named_arm import find_arm
from prognos.evaluation.context import Context
from prognos.methods.selector import Selector
from prognos.methods.steps.recursive_elimination import RecursiveElimination
from prognos.report.exhibit import Exhibit
from prognos.report.predictor_words import named_table
from prognos.report.ranked_figures import bars
from prognos.report.style import BLUE, GREY, new_axes
from prognos.search.plan import Arm

TITLE, SHARE = "Selected columns", "Share of splits"


@or_reason("selection", TITLE)
def analyse(context: Context, *, arm: str | None = None) -> list[Exhibit]:
    found, fit = find_arm(context, arm, _selects, "has a step that selects columns")
    if not fit.selected or fit.ensemble is None:
        raise InapplicableError(f"A step of the arm '{found.name}' does not name its columns.")
    splits = [result.fit.selected for result in context.assessment.results[found.name] if not result.fit.error]
    times = Counter(name for names in splits for name in names)
    names = sorted({*fit.selected, *times}, key=lambda name: (-times[name], name not in fit.selected, name))
    table = named_table(context, names)
    table["In the final fit"] = np.where(table["Column"].isin(fit.selected), "yes", "no")
    table["Splits"] = [times[name] for name in names]
    table[SHARE] = table["Splits"] / (len(splits) or np.nan)
    caption = (
        f"The final fit of the arm '{found.name}' keeps {len(fit.selected):,} columns, from "
        f"{len(fit.ensemble.encoder.labels):,}. Each split ({len(splits)} in all) chose on its own training patients. "
        "Splits that share patients agree more than new cohorts would."
    )
    if (fits := sum(len(member.chains) for member in fit.ensemble.members)) > 1:
        caption += f" The arm averages {fits} fits, which may each keep other columns: only the first is counted."
    steps = [each.estimator for each in fit.ensemble.members[0].chains[0].steps]
    curves = [_curve(step) for step in steps if isinstance(step, RecursiveElimination)]
    return [Exhibit("selection", TITLE, caption, table, bars(table, SHARE) if len(splits) > 1 else None), *curves[:1]]


def _selects(arm: Arm) -> bool:
    return any(isinstance(step.method.estimator, Selector) for each in arm.learners for step in each.prepare)


def _curve(step: RecursiveElimination) -> Exhibit:
    name, title, kept = "elimination_curve", "Recursive elimination", step.support_.sum()
    if np.isnan(step.scores_).all():
        return Exhibit(name, title, "No fold held both outcomes, so every column was kept.")
    figure, axes = new_axes("Columns kept", "Validation AUROC", (5.2, 3.6))
    axes.plot(step.sizes_, step.scores_, "o-", color=BLUE, markersize=4)
    axes.axvline(kept, color=GREY, linestyle="--", linewidth=0.8, label=f"Chosen: {kept}")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(frameon=False)
    caption = (
        f"A small random forest's mean AUROC over {step.folds} folds of the final fit's patients, or of a sample of "
        "them. It chose the number of columns, so its peak is no estimate of performance."
    )
    table = pd.DataFrame({"Columns kept": step.sizes_, "Validation AUROC": step.scores_})
    return Exhibit(name, title, caption, table, figure)
