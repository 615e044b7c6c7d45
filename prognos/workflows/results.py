"""What `run` returns."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from prognos.evaluation.context import Context
from prognos.evaluation.criteria import Criterion, Verdict
from prognos.report.exhibit import Exhibit
from prognos.tracking.registry import Version
from prognos.tracking.runs import flatten


@dataclass(frozen=True)
class MainTable:
    title: str
    caption: str
    rows: list[dict[str, Any]]


@dataclass(frozen=True)
class OutcomeResult:
    outcome: str
    model: str
    version: int
    run_id: str
    promoted: bool
    """True only if this run changed Production."""
    reason: str
    criteria: tuple[Criterion, ...]
    report: str
    events: int
    observed_risk: float
    arm: str
    evaluation: str
    metrics: dict[str, float | None]
    tables: tuple[MainTable, ...]

    @classmethod
    def of(cls, context: Context, version: Version, verdict: Verdict, report: Path, tables: Sequence[Exhibit]) -> Self:
        return cls(
            outcome=context.outcome,
            model=version.name,
            version=version.number,
            run_id=version.run_id,
            promoted=verdict.promoted,
            reason=verdict.reason,
            criteria=verdict.criteria,
            report=str(report),
            events=context.sample.events,
            observed_risk=context.sample.observed_risk,
            arm=context.assessment.chosen.name,
            evaluation=context.assessment.scheme.text,
            metrics=flatten(context.assessment.estimates()),
            tables=tuple(
                MainTable(each.title, each.caption, json.loads(each.table[[*each.headline]].to_json(orient="records")))
                for each in tables
                if each.table is not None
            ),
        )


@dataclass(frozen=True)
class RunResult:
    outcomes: tuple[OutcomeResult, ...]
    overview: str | None
    """A local page across the outcomes, where there are several."""
    runs_page: str

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)
