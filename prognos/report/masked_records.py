"""The cohort's flow, the gate's results and the reader's notes, with small counts masked for logging."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from prognos.checks.validation import Validation
from prognos.cohort.build import AtRisk
from prognos.cohort.flow import Flow
from prognos.report.masking import MASKED, count_text, hidden
from prognos.stats.censoring import Status

Count = int | str

_NUMBER = r"\d+(?:,\d{3})*"
_THINGS = "impossible values?|rows?|cells?|lines?|patients?|ids?"
_COUNTED = re.compile(rf"(?<![\w.,<])({_NUMBER})(?: of (?:the )?({_NUMBER}))? (?=(?:{_THINGS})\b(?! of totals))")


def mask_text(text: str, min_cell: int) -> str:
    """Masks a sentence's counts of rows, cells, lines or patients."""

    def mask(found: re.Match[str]) -> str:
        count, total = (int((each or "0").replace(",", "")) for each in found.groups())
        if 0 < count < min_cell:
            return f"<{min_cell} "
        return f"all but <{min_cell} " if 0 < total - count < min_cell else found[0]

    return _COUNTED.sub(mask, text)


def mask_validation(validation: Validation, min_cell: int) -> Validation:
    return Validation(tuple(replace(each, detail=mask_text(each.detail, min_cell)) for each in validation.checks))


def mask_flow(flow: Flow, min_cell: int) -> list[tuple[str, Count, Count]]:
    """Each step's reason, removed and remaining. The last remainder is the cohort's size, so earlier ones give way."""
    hide = hidden([step.removed for step in flow], min_cell)
    places = np.flatnonzero(hide)
    secret = range(places[0] if len(places) > 1 else 0, places[-1]) if len(places) else range(0)
    return [
        (
            mask_text(step.reason, min_cell),
            _count(step.removed, min_cell, hide[at]),
            _count(step.remaining, min_cell, at in secret),
        )
        for at, step in enumerate(flow)
    ]


def mask_endings(at_risk: AtRisk, min_cell: int) -> dict[Status, Count]:
    """A lone small count is covered by the event-free one, which no other table shows."""
    counts = np.array([at_risk.count(status) for status in Status], dtype=float)
    last_resort = (counts >= min_cell) & (np.array(Status) != Status.EVENT_FREE)
    hide = hidden(counts + last_resort * counts.sum(), min_cell)
    return {status: _count(int(counts[at]), min_cell, hide[at]) for at, status in enumerate(Status)}


def mask_summary(summary: Mapping[str, Any], at_risk: AtRisk, min_cell: int) -> dict[str, Any]:
    """An outcome's summary, with its notes."""
    endings, keys = mask_endings(at_risk, min_cell), ("reason", "removed", "remaining")
    masked = {
        "flow": [dict(zip(keys, step, strict=True)) for step in mask_flow(at_risk.flow, min_cell)],
        "at_risk": _count(len(at_risk.rows), min_cell, False),
        "events": endings[Status.EVENT],
        "competing": endings[Status.COMPETING],
        "censored": endings[Status.CENSORED],
        "notes": [mask_text(note, min_cell) for note in summary["notes"]],
    }
    if isinstance(endings[Status.EVENT], str):
        masked |= {"observed_risk": MASKED, "too_few_events": summary["too_few_events"] and MASKED}
    return {**summary, **masked}


def _count(count: int, min_cell: int, hide: bool) -> Count:
    return count_text(count, min_cell, hide) if hide or 0 < count < min_cell else count
