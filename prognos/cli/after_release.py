"""The commands that test a registered model on new patients, and mend its calibration."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from prognos.cli.arguments import Json, Model, SourceName
from prognos.cli.json_output import print_json
from prognos.cli.source import Read, parse_source, settled_by_options

if TYPE_CHECKING:
    from prognos.workflows.evaluate import Evaluated

File = Annotated[
    Path, typer.Argument(metavar="FILE", help="A table with the model's inputs and outcome, or a study that maps one.")
]


def evaluate(model: Model, file: File, source: SourceName = None, read: Read = None, as_json: Json = False) -> None:
    """Validate a model on external patients, and compare the two populations."""
    table = parse_source(file, read)
    from prognos.cli import printing
    from prognos.config.workspace import Workspace
    from prognos.workflows.evaluate import evaluate

    with settled_by_options(), printing.Terminal() as terminal:
        result = evaluate(Workspace(), model, table, source, terminal)
    _show(result, as_json)


def recalibrate(
    model: Model,
    file: File,
    slope: Annotated[bool, typer.Option("--slope", help="Update the slope as well as the intercept.")] = False,
    name: Annotated[str | None, typer.Option("--as", metavar="NAME", help="Register it under this name.")] = None,
    source: SourceName = None,
    read: Read = None,
    as_json: Json = False,
) -> None:
    """Register a version that is calibrated to new patients, and promote it if it passes the gate."""
    table = parse_source(file, read)
    from prognos.cli import printing
    from prognos.config.workspace import Workspace
    from prognos.workflows.recalibrate import recalibrate

    with settled_by_options(), printing.Terminal() as terminal:
        result = recalibrate(Workspace(), model, table, slope=slope, name=name, source_name=source, progress=terminal)
    _show(result, as_json)
    if not as_json:
        printing.out.print(
            f"New log odds: {result.intercept:.3f} + {result.slope:.3f} times {result.recalibrated_from}'s."
        )
        printing.print_verdict(f"{result.model}/{result.version}", result.promoted, result.reason, result.criteria)
        if not slope and any(each.name.startswith("slope") and not each.met for each in result.criteria):
            printing.out.print("Production is unchanged. An intercept cannot mend the slope: try again with --slope.")


def _show(result: "Evaluated", as_json: bool) -> None:
    from prognos.cli import printing

    if as_json:
        print_json(asdict(result))
        return
    printing.print_flow(result.flow, printing.out)
    for text in (*result.notes, *result.findings, f"Report: {os.path.relpath(result.report)}"):
        printing.out.print(text)
