"""One page across a project's outcomes, in a run of its own."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from prognos.config.workspace import Project
from prognos.report.exhibit import Chapter, Exhibit
from prognos.report.masking import count_text, mask_table
from prognos.report.page import write_page
from prognos.stats.estimate import Estimate
from prognos.stats.metrics import METRICS
from prognos.tracking.runs import Run
from prognos.tracking.store import Store
from prognos.workflows.results import OutcomeResult

_SHOWN = "auroc", "scaled_brier", "calibration_slope", "oe_ratio"


def log_overview(
    store: Store, project: Project, outcomes: Sequence[OutcomeResult], analyses: Mapping[str, Sequence[Exhibit]]
) -> Path:
    least = project.study.min_cell
    caption = "On unseen patients, with 95% intervals. Each outcome's own run holds its full report."
    table = pd.DataFrame([_row(each, least) for each in outcomes])
    verdicts = [f"{each.model}/{each.version}: {each.reason}." for each in outcomes]
    chapters = [Chapter("Outcomes", (), (Exhibit("outcomes", "The models", caption, table),))]
    chapters.append(Chapter("Why each is where it is", tuple(verdicts)))
    if stacked := _stacked(analyses, least):
        chapters.append(Chapter("The protocol's tables", (), stacked))
    with Run.start(store, store.experiment(project.name), "overview") as run:
        folder = store.local("reports", project.name, "overview", run.id)
        page = write_page(folder, project.study.title or project.name, "Internally validated only.", chapters, least)
        run.log_folder(folder)
    return page


def _row(result: OutcomeResult, min_cell: int) -> dict[str, str]:
    get = result.metrics.get
    estimates = {
        name: Estimate(get(name), get(f"{name}_low"), get(f"{name}_high"), "see its report") for name in _SHOWN
    }
    return {
        "Outcome": result.outcome,
        "Events": count_text(result.events, min_cell),
        "Observed risk": f"{result.observed_risk:.1%}" if result.events >= min_cell else "masked",
        "Arm": result.arm,
        **{METRICS[name].title: each.text() for name, each in estimates.items()},
        "Promoted": "Yes" if result.promoted else "No",
    }


def _stacked(analyses: Mapping[str, Sequence[Exhibit]], min_cell: int) -> tuple[Exhibit, ...]:
    by_name: dict[str, dict[str, Exhibit]] = {}
    for outcome, exhibits in analyses.items():
        for exhibit in exhibits:
            if exhibit.headline:
                by_name.setdefault(exhibit.name, {})[outcome] = mask_table(exhibit, min_cell)
    stacked = []
    for parts in by_name.values():
        table = pd.concat({outcome: each.table for outcome, each in parts.items()}, names=["Outcome"])
        stacked.append(replace(next(iter(parts.values())), table=table.reset_index(level=0), figure=None, counts=()))
    return tuple(stacked)
