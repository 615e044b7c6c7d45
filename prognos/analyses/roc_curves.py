"""The ROC curves of all arms together."""

from prognos.analyses._arm_lines import add_legend, arm_label, line_styles
from prognos.analyses._ways import failed_text, scored_arms, splits_text
from prognos.evaluation.context import Context
from prognos.report.exhibit import Exhibit
from prognos.report.style import new_axes
from prognos.stats.bins import known_rows
from prognos.stats.curves import ranking_curve

TITLE = "ROC curves of all arms"


def analyse(context: Context) -> list[Exhibit]:
    assessment, registered = context.assessment, context.assessment.chosen.name
    arms = scored_arms(assessment)
    areas = {arm: area for arm in arms if (area := assessment.performance[arm]["auroc"].value) is not None}
    if not areas:
        return [Exhibit("roc_curves", TITLE, "No split has both events and non-events among its test patients.")]
    figure, axes = new_axes("1 - specificity", "Sensitivity", (5.4, 5.2))
    styles = line_styles(arms, registered)
    rows, known = known_rows(assessment.tested)
    for arm in sorted(areas, key=lambda arm: -areas[arm]):
        label = f"{areas[arm]:.3f}  {arm_label(arm, registered)}"
        found, false_alarms, _ = ranking_curve(known, assessment.risks[arm][rows], context.study.min_cell)
        axes.plot([0, *false_alarms], [0, *found], label=label, markersize=0, **styles[arm])
    axes.set(xlim=(0, 1), ylim=(0, 1.005))
    add_legend(figure, axes)
    caption = (
        f"{splits_text(assessment)} Test patients are ranked within their split, and small steps are joined. The "
        f"legend gives AUROC, highest first.{failed_text(assessment)}"
    )
    return [Exhibit("roc_curves", TITLE, caption, figure=figure)]
