"""Reads a column that says what became of each patient."""

from collections.abc import Mapping
from contextlib import suppress

import numpy as np
import pandas as pd

from prognos.config.labels import fold_label
from prognos.config.outcome import Outcome
from prognos.errors import InputError, UnsettledError
from prognos.stats.censoring import Status

UNKNOWN = -1
MAX_LISTED = 12

# The event, and its opposites.
_PLAIN = {
    "1": {"0"},
    "yes": {"no"},
    "true": {"false"},
    "dead": {"alive"},
    "died": {"alive", "survived"},
    "deceased": {"alive", "living"},
}
_NOT_AN_ANSWER = {"unknown", "unk", "missing", "not known", "not recorded", "n/a", "lost", "lost to follow-up"}


def recognise_event(column: pd.Series, labels: Mapping[str, str] | None = None) -> tuple[str, ...] | None:
    """The event's value, where a column plainly holds 0/1, Yes/No, True/False or Dead/Alive and nothing else.

    Where the file labels its codes, the labels say which is the event: 1 may well stand for Alive.
    """
    levels = _levels(column)
    in_use = [label for code, label in (labels or {}).items() if _key(code) in levels]
    if in_use and (found := recognise_event(pd.Series(in_use))):
        return found
    for event, opposites in _PLAIN.items():
        if event in levels and levels.keys() <= {event, *opposites}:
            return (levels[event],)
    return None


def read_status(name: str, outcome: Outcome, column: pd.Series, labels: Mapping[str, str]) -> pd.Series:
    """EVENT, COMPETING, EVENT_FREE or UNKNOWN for each row of the whole table."""
    levels, where = _levels(column), f"outcomes.{name}: the column '{column.name}'"
    holds = f"holds {', '.join(levels.values()) or 'nothing'}"
    if len(levels) > MAX_LISTED:
        holds = f"holds {len(levels):,} different values"
    labelled = {_key(label): _key(code) for code, label in labels.items() if _key(code) in levels}

    def level(value: str) -> str:
        return _key(value) if _key(value) in levels else labelled.get(_key(value), "")

    competing, none = set(map(level, outcome.competing_event)), set(map(level, outcome.no_event))
    stated = outcome.event or recognise_event(column, labels)
    event = set(map(level, stated or ()))
    if not event:
        example = list(levels.values())[-1] if 0 < len(levels) <= MAX_LISTED else "VALUE"
        raise UnsettledError(f"{where} {holds}, and it is not plain which is the event.", "event", f"[{example}]")
    for value in (*outcome.event, *outcome.competing_event, *outcome.no_event):
        if not level(value):
            raise InputError(f"{where} never has the value '{value}'. It {holds}.")
        if sum(level(value) in listed for listed in (event, competing, none)) > 1:
            raise InputError(f"outcomes.{name}: '{value}' is listed with two meanings. Keep one.")
    if not none:
        none = levels.keys() - event - competing
        if len(none) > 1 or none & _NOT_AN_ANSWER:
            answers = [levels[key] for key in sorted(none - _NOT_AN_ANSWER) if len(levels) <= MAX_LISTED]
            raise UnsettledError(
                f"{where} {holds}, and it is not plain which mean no event. A value that is listed nowhere will be "
                "a missing outcome.",
                "no_event",
                f"[{', '.join(answers) or 'VALUE'}]",
            )
    meaning = {
        **dict.fromkeys(none, Status.EVENT_FREE),
        **dict.fromkeys(competing, Status.COMPETING),
        **dict.fromkeys(event, Status.EVENT),
    }
    codes, values = pd.factorize(column)
    # A missing cell has the code -1, and so takes the last entry.
    return pd.Series(np.array([*(meaning.get(_key(v), UNKNOWN) for v in values), UNKNOWN])[codes], column.index)


def _levels(column: pd.Series) -> dict[str, str]:
    return dict(sorted((_key(value), _written(value)) for value in column.dropna().unique()))


def _written(value: object) -> str:
    text = str(value).strip()
    with suppress(ValueError):
        return f"{float(text):.15g}"
    return text


def _key(value: object) -> str:
    return fold_label(_written(value))
