"""The `init` command."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from prognos.cli.arguments import Json
from prognos.cli.json_output import print_json
from prognos.cli.source import Read, parse_source, settled_by_options
from prognos.errors import InputError


class Unit(StrEnum):
    days = "days"
    weeks = "weeks"
    months = "months"
    years = "years"


def _column(text: str) -> Any:
    return typer.Option(metavar="COL", help=text)


def _value(text: str) -> Any:
    return typer.Option(metavar="VALUE", help=f"{text} May repeat. For one of several outcomes, write COL=VALUE.")


def init(
    file: Annotated[Path | None, typer.Argument(metavar="FILE", help="A table with a row for each patient.")] = None,
    outcome: Annotated[list[str] | None, _column("What to predict: a status, or an event's date. May repeat.")] = None,
    event: Annotated[list[str] | None, _value("The outcome's value that is the event.")] = None,
    no_event: Annotated[list[str] | None, _value("A value that means no event.")] = None,
    competing_event: Annotated[list[str] | None, _value("A value after which the event cannot happen.")] = None,
    name: Annotated[str | None, typer.Option(help="The project's name. By default the file's.")] = None,
    id: Annotated[str | None, _column("The patient id. By default it is recognised.")] = None,
    exclude: Annotated[list[str] | None, _column("Not a predictor. May repeat.")] = None,
    time: Annotated[str | None, _column("The time to the event or last contact, or the last contact's date.")] = None,
    index: Annotated[str | None, _column("The date of prediction, where follow-up is given as dates.")] = None,
    horizon: Annotated[float | None, typer.Option(metavar="T", help="How far ahead the risk looks.")] = None,
    unit: Annotated[Unit | None, typer.Option(help="Of the horizon and the time. By default days.")] = None,
    known_at_index: Annotated[
        bool,
        typer.Option("--known-at-index", help="Your word that every predictor is known at the time of prediction."),
    ] = False,
    read: Read = None,
    example: Annotated[str | None, typer.Option(metavar="NAME", help="Lay a bundled project instead.")] = None,
    as_json: Json = False,
) -> None:
    """Draft a project and its suite from a table, asking nothing. Alone, lay a workspace for a study that you write."""
    from prognos.cli import init_printing, printing
    from prognos.config.workspace import Workspace
    from prognos.drafting.request import Request
    from prognos.workflows.init import init, lay_example, lay_workspace

    options = (outcome, event, no_event, competing_event, name, id, exclude, time, index, horizon, unit, read)
    drafts = bool(file) or any(options) or known_at_index
    if example is not None or not drafts:
        if drafts:
            raise InputError("--example goes with no file, and no other option but --json.")
        written = lay_workspace(Workspace()) if example is None else lay_example(Workspace(), example)
        if as_json:
            print_json({"project": example, "written": list(map(str, written))})
        else:
            init_printing.print_example(example, written)
        return
    if file is None or not outcome:
        raise InputError("Give a file and its outcome, `prognos init FILE --outcome COL`, or --example NAME.")
    if (time is None) != (horizon is None) or (time is None and (unit or index or competing_event)):
        raise InputError("--time and --horizon go together, and --unit, --index and --competing-event need both.")
    request = Request(
        source=parse_source(file, read),
        outcomes=tuple(outcome),
        name=name,
        id=id,
        exclude=tuple(exclude or ()),
        event=tuple(event or ()),
        no_event=tuple(no_event or ()),
        competing_event=tuple(competing_event or ()),
        time=time,
        index=index,
        horizon=horizon,
        unit=unit and unit.value,
        known_at_index=known_at_index,
    )
    with printing.Terminal() as terminal, settled_by_options():
        drafted = init(Workspace(), request, terminal)
    if as_json:
        print_json(drafted.as_dict())
    else:
        init_printing.print_drafted(drafted)
