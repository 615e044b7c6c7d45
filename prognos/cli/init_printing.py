"""What `init` tells the user."""

import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from prognos.cli.printing import out, print_cohort
from prognos.drafting.names import printable

if TYPE_CHECKING:
    from prognos.workflows.init import Drafted


def print_example(name: str | None, written: Sequence[Path]) -> None:
    _wrapped(f"Wrote {', '.join(map(str, written))}." if written else "This folder is a workspace already.")
    if name:
        out.print(f"\nNext:\n  mlflow run . -P project={name}")
    else:
        out.print("\nNext, write projects/NAME/study.yaml and run `prognos check NAME`. Or draft one from a table:")
        out.print("  prognos init FILE --outcome COLUMN")


def print_drafted(drafted: "Drafted") -> None:
    project, study = drafted.project, drafted.project.study
    out.print()
    _print_question(drafted)
    _print_columns(drafted)
    out.print()
    if drafted.checked:
        print_cohort(drafted.checked, out)
    else:
        for each in drafted.outcomes:
            out.print(f"{each['outcome']}: {each['events']:,} events among {each['at_risk']:,} rows at risk.")
        out.print(f"\nAs it stands, the gate will stop a run:\n{drafted.refusal}\n")
    for hint in drafted.hints:
        _wrapped(f"Note: {hint}")
    _wrapped(f"Wrote {', '.join(map(str, drafted.written))}.")
    out.print("\nNext:", style="bold")
    if not study.known_at_index:
        strongest = dict.fromkeys(name for each in drafted.outcomes for name in each["strongest_predictors"])
        _wrapped(
            f"No rule finds every leak. In {project.study_file}, remove each predictor that is not known when the "
            f"prediction is made (the strongest: {', '.join(strongest)}). Then set `known_at_index: true`, without "
            "which models wait in Staging.",
            "  ",
        )
    if drafted.refusal:
        out.print(f"  Do as the gate says above, then: prognos check {project.name}")
    out.print(f"  mlflow run . -P project={project.name}")


def _print_question(drafted: "Drafted") -> None:
    study = drafted.project.study
    _wrapped(f"Id: {study.id} ({drafted.roles[study.id].reason})" if study.id else "Id: none")
    for name, outcome in study.outcomes.items():
        event = f"{outcome.column} is {' or '.join(outcome.event)}" if outcome.column else f"dated by {outcome.date}"
        _wrapped(f"Outcome {name}: the event is {'that ' * bool(outcome.column)}{event}")
    if follow_up := study.follow_up:
        start = f"from {study.index.column} " if study.index.column else ""
        end = f"to {follow_up.last_contact}" if follow_up.last_contact else f"in {follow_up.time}"
        _wrapped(f"Follow-up: {start}{end}, with a horizon of {follow_up.horizon:g} {follow_up.unit}")


def _print_columns(drafted: "Drafted") -> None:
    headings = {"predictor": "Predictors", "excluded": "Left out", "suspect": "Left out as suspected leaks"}
    for part, heading in headings.items():
        by_reason: dict[str, list[str]] = {}
        for name, role in drafted.roles.items():
            if role.part == part:
                by_reason.setdefault(role.reason, []).append(name)
        if by_reason:
            out.print(f"\n{heading} ({sum(map(len, by_reason.values()))})", style="bold")
        for reason, names in by_reason.items():
            _wrapped(", ".join(names) + (f": {reason}" if reason else ""), "  ")


def _wrapped(text: str, indent: str = "") -> None:
    lines = textwrap.wrap(
        printable(text),
        min(out.width, 120),
        initial_indent=indent,
        subsequent_indent=f"{indent}  ",
        break_long_words=False,
        break_on_hyphens=False,
    )
    out.print("\n".join(lines))
