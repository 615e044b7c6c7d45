"""A draft as a commented study file."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from prognos.config.section import FORMAT
from prognos.drafting.draft import Draft
from prognos.drafting.hints import age_formula
from prognos.drafting.names import printable

_PLAIN = re.compile(r"(?!(true|false|null|yes|no|on|off|y|n)$)[a-z][a-z0-9_.]*", re.IGNORECASE | re.ASCII)


def study_text(draft: Draft, folder: Path) -> str:
    """Lines are escaped whole, so no name can end a comment; within double quotes, YAML reads the escapes back."""
    return "".join(f"{printable(line)}\n" for line in _lines(draft, draft.document(folder)))


def flow(value: Any) -> str:
    """A value as YAML on one line."""
    match value:
        case dict():
            return "{" + ", ".join(f"{flow(key)}: {flow(each)}" for key, each in value.items()) + "}"
        case list() | tuple():
            return f"[{', '.join(map(flow, value))}]"
        case str():
            return value if _PLAIN.fullmatch(value) else '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
        case float():
            return f"{value:.15g}"
    return "null" if value is None else str(value).lower()


def _lines(draft: Draft, keys: dict[str, Any]) -> Iterator[str]:
    yield "# yaml-language-server: $schema=../../schemas/study.json"
    yield f"# Drafted by `prognos init`, and yours to edit. After an edit: prognos check {draft.request.project}"
    yield from (f"format: {FORMAT}", "# title: The question in a line", "")
    yield from ("# The file is relative to this one. Other keys say how it is read.", "tables:")
    for name, source in keys["tables"].items():
        yield from (f"  {name}:", *_entries(source, "    "))
    yield from ("", "# Rows with the same id stay in one fold.")
    yield f"id: {flow(keys['id'])}" if "id" in keys else "# id: COLUMN"
    yield from ("", "# Who the model is for, in training and at prediction.", "# include: age >= 18", "")
    if "follow_up" in keys:
        yield from (f"{key}: {flow(keys[key])}" for key in ("index", "follow_up") if key in keys)
    else:
        yield "# Every outcome is taken as completely observed. If patients were followed for different times:"
        yield "# follow_up: {time: COLUMN, horizon: 365, unit: days}"
    yield from ("", "# Each gets its own model. `event` lists the values that are the event, and `label` names it.")
    yield "outcomes:"
    yield from (*_entries(keys["outcomes"]), "")
    if formula := age_formula(draft):
        yield "# For the age at the index, take the # off the next line, and add its name to the predictors."
        yield from (f"# derive: {flow(formula)}", "")
    yield from _predictors(draft)
    yield from ("", "# Your word that every predictor is known when the prediction is made. No rule finds every leak,")
    yield "# so models wait in Staging without it."
    yield f"{'' if 'known_at_index' in keys else '# '}known_at_index: true"
    yield from ("", "# A value that breaks a critical rule of the suite stops the gate. Or: missing, leave_out.")
    yield "# impossible: stop"
    if "columns" in keys:
        yield from ("", "# Labels from the file, for reports and the calculator.", "columns:")
        yield from _entries(keys["columns"])


def _predictors(draft: Draft) -> Iterator[str]:
    def listed(part: str, mark: str) -> Iterator[str]:
        for name in draft.columns(part):
            reason = draft.roles[name].reason
            yield f"  {mark}- {flow(name)}" + (f"  # {reason}" if reason else "")

    yield from ("predictors:", *listed("predictor", ""))
    if draft.columns("excluded"):
        yield from ("", "  # Left out. To put one back, take the # off its line.", *listed("excluded", "# "))
    if suspects := draft.columns("suspect"):
        yield from ("", "  # Suspected leaks. If one is known at the index, take the # off its line, and give")
        yield from ("  # the reason under accept_leaks. The report shows it.", *listed("suspect", "# "))
        yield from ("", f"# accept_leaks: {flow({suspects[0]: 'why it is known at the index'})}")


def _entries(mapping: dict[str, Any], indent: str = "  ") -> Iterator[str]:
    return (f"{indent}{flow(key)}: {flow(value)}" for key, value in mapping.items())
