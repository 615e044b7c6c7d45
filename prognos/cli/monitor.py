"""The `monitor` command, and what it prints."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from prognos.cli.arguments import Json, Model, SourceName
from prognos.cli.json_output import print_json
from prognos.cli.source import Read, parse_source, settled_by_options
from prognos.errors import GateError, InputError

if TYPE_CHECKING:
    from prognos.evaluation.drift import Drift
    from prognos.evaluation.over_time import Period
    from prognos.workflows.monitor import Monitored


def monitor(
    model: Model,
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="Recent patients. By default, the prediction log.")
    ] = None,
    outcomes: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Patients whose outcomes are known, as for evaluate.")
    ] = None,
    days: Annotated[
        int | None, typer.Option(min=1, max=36500, help="How far back to read the log. By default 30.")
    ] = None,
    date: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Places outcomes in time. By default the study's.")
    ] = None,
    source: SourceName = None,
    read: Read = None,
    as_json: Json = False,
) -> None:
    """Look for drift and miscalibration. The exit status is 3 on an alarm."""
    if days and file:
        raise InputError("--days is for the prediction log. Leave out either FILE or --days.")
    if (date or source) and not outcomes:
        raise InputError(f"{'--date' if date else '--source'} goes with --outcomes.")
    if read and not (file or outcomes):
        raise InputError("--read goes with FILE or --outcomes.")
    from prognos.config.workspace import Workspace
    from prognos.workflows.monitor import monitor

    with settled_by_options():
        recent, known = (parse_source(each, read) if each else None for each in (file, outcomes))
        found = monitor(Workspace(), model, recent, known, days, date, source)
    print_json(found.as_dict()) if as_json else _print(found)
    if found.alarm:
        raise typer.Exit(GateError.exit_status)


def _print(found: "Monitored") -> None:
    from prognos.cli.printing import out

    drift = found.drift
    out.print(f"{found.model}/{found.version}, on {found.source}", style="bold")
    out.print(f"{drift.rows:,} rows: {drift.outside:,} outside the model's population, {drift.refused:,} refused.")
    _print_drift(drift)
    _print_periods(found.periods)
    for note in found.notes:
        out.print(note)
    if found.alarm:
        out.print("ALARM. Check how the data is recorded; `evaluate` and `recalibrate` go further.", style="bold red")
    else:
        unchecked = "" if found.periods else " Only --outcomes FILE can show whether the risks are still right."
        out.print(f"No alarm: no change is both large and beyond chance.{unchecked}", style="bold")


def _print_drift(drift: "Drift") -> None:
    from prognos.cli.printing import out, print_records

    records = [
        {
            "Column": shift.name,
            "Share of patients": shift.group,
            "Training": f"{shift.training:.1%}",
            "Now": f"{shift.now:.1%}",
            "Adjusted p": "<0.001" if shift.p < 0.001 else f"{shift.p:.3f}",
            "": "ALARM" if shift.alarm else "",
        }
        for shift in sorted(drift.shifts, key=lambda shift: not shift.alarm)
        if shift.training or shift.now
    ]
    print_records("Drift", records)
    for shift in drift.shifts:
        if shift.hint:
            out.print(f"{shift.name}: {shift.hint}")
    if drift.outside == drift.rows:
        out.print("Nobody is in the model's population. Check the units and codes of the columns that define it.")


def _print_periods(periods: "tuple[Period, ...]") -> None:
    from prognos.cli.printing import print_records
    from prognos.stats.metrics import METRICS

    records = [
        {"Period": period.name, "Patients": period.patients, "Events": period.events}
        | {
            METRICS[name].title: figure.text(2) + (" ALARM" if name in period.alarms else "")
            for name, figure in period.figures.items()
        }
        for period in periods
    ]
    print_records("Outcomes", records)
