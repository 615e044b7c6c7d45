"""What a draft cannot decide, but its author should think about."""

import re

from prognos.drafting.draft import Draft
from prognos.drafting.follow_up import durations
from prognos.drafting.names import safe_name, words
from prognos.tables.arrays import kind_of

_BIRTH = re.compile(r"birth|\b(dob|born)\b")
_START = re.compile(r"index|baseline|admi[st]|enrol|entry|inclusion|randomi|surgery|operation|diagnos|visit|exam")


def hints(draft: Draft) -> list[str]:
    return [hint for hint in (_sheet(draft), _follow_up(draft), _rows(draft), _visits(draft), _age(draft)) if hint]


def age_formula(draft: Draft) -> dict[str, str]:
    """A `derive` entry for the age at the index, where the table has both dates."""
    frame = draft.table.frame
    dates = [name for name in draft.columns("excluded") if kind_of(frame[name]) == "date" and "`" not in name]
    birth = next((name for name in dates if _BIRTH.search(_spoken(name))), None)
    index = draft.request.index or next((name for name in dates if _START.search(_spoken(name))), None)
    if not birth or not index or birth == index or kind_of(frame[index]) != "date":
        return {}
    return {safe_name("age_at_index", "", list(frame.columns)): f"(`{index}` - `{birth}`) / 365.25"}


def _sheet(draft: Draft) -> str | None:
    sheet = draft.request.source.sheet
    return sheet and f"The sheet '{sheet}' was read."


def _follow_up(draft: Draft) -> str | None:
    times = durations(draft.table.frame, draft.columns("suspect"))
    if draft.request.time or not times:
        return None
    return (
        f"{', '.join(times)} may be follow-up time. This draft takes everyone as followed equally long. If they were "
        "not, draft again under another --name, with --time COLUMN --horizon T --unit UNIT."
    )


def _rows(draft: Draft) -> str | None:
    if not (ids := draft.columns("id")):
        return "No id was found, so each row counts as another patient. If patients repeat, set `id` in the study."
    column = draft.table.frame[ids[0]]
    if column.nunique() == column.count():
        return None
    return f"{column.count():,} rows belong to {column.nunique():,} patients. A patient's rows stay in one fold."


def _visits(draft: Draft) -> str | None:
    frame, ids = draft.table.frame, draft.columns("id")
    if not ids or draft.request.index or frame[ids[0]].duplicated().mean() < 0.1:
        return None
    column = draft.request.time or draft.request.outcomes[0]
    if frame.groupby(ids[0])[column].nunique().max() > 1:
        return None
    return (
        f"{column} is the same on all of a patient's rows, so it may count from the first visit. Later visits show "
        "who lived to attend them: keep only the first, with `include` in the study."
    )


def _age(draft: Draft) -> str | None:
    return "Age can be derived from the dates: see the comment in the study." if age_formula(draft) else None


def _spoken(name: str) -> str:
    return " ".join(words(name))
