"""The commands. Each imports its workflow when it runs, which keeps `--help` and a mistake in a file quick."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from prognos.cli.after_release import evaluate, recalibrate
from prognos.cli.arguments import Json, Model
from prognos.cli.init import init
from prognos.cli.json_output import print_json
from prognos.cli.monitor import monitor
from prognos.cli.registry import history, models, promote, rollback
from prognos.cli.source import Read, parse_source, settled_by_options

if TYPE_CHECKING:
    from prognos.config.workspace import Workspace

app = typer.Typer(
    help="Clinical risk models on MLflow. The workspace is the current folder.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    # They would print local variables, which hold patients' data.
    pretty_exceptions_enable=False,
)

ProjectName = Annotated[
    str | None, typer.Argument(metavar="PROJECT", help="A folder in projects/. By default elderly, or the only one.")
]

app.command(epilog="Example: prognos init patients.xlsx --outcome died")(init)
app.command(epilog="Example: prognos monitor elderly.death recent.csv --json")(monitor)


@app.command(epilog="Example: prognos check elderly")
def check(project: ProjectName = None, as_json: Json = False) -> None:
    """Check the protocol, gate the data and show the cohort, with no fitting."""
    found = _workspace().project(project)
    protocol = _workspace().protocol(found.study.protocol)
    from prognos.cli import printing
    from prognos.search.plan import plan_arms
    from prognos.workflows.analyse import plan_analyses
    from prognos.workflows.check import check

    plan_arms(protocol, Path())
    plan_analyses(protocol)
    with printing.Terminal() as terminal:
        checked = check(found, terminal, policy=_workspace().policy())
    print_json(checked.as_dict()) if as_json else printing.print_cohort(checked, printing.out)


@app.command(epilog="Example: prognos run elderly --outcome death --trials 30")
def run(
    project: ProjectName = None,
    outcome: Annotated[str | None, typer.Option(help="Only this outcome.")] = None,
    protocol: Annotated[str | None, typer.Option(help="A protocol's name or file, in place of the study's.")] = None,
    trials: Annotated[int | None, typer.Option(min=0, help="Trials that Optuna chooses, after the portfolio.")] = None,
    repeats: Annotated[int | None, typer.Option(min=1, help="How often the evaluation's split is repeated.")] = None,
    budget: Annotated[
        float | None, typer.Option(min=0, metavar="SECONDS", help="Search for about this long. Not repeatable.")
    ] = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="Worker processes. By default one for each core.")] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Search on the workers of this Dask scheduler.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Gate, search, evaluate, register and promote: the main job. A stopped run continues where it was."""
    from prognos.cli import printing
    from prognos.workflows.run import run

    with printing.Terminal() as terminal:
        result = run(
            project,
            outcome=outcome,
            protocol=protocol,
            trials=trials,
            repeats=repeats,
            budget=budget,
            jobs=jobs,
            scheduler=scheduler,
            progress=terminal,
        )
    print_json(result.as_dict()) if as_json else printing.print_run(result)


app.command(epilog="Example: prognos models --json")(models)
app.command(epilog="Example: prognos promote elderly.death/2 --on recent.csv")(promote)
app.command(epilog='Example: prognos rollback elderly.death --reason "risks too high on ward 3"')(rollback)
app.command(epilog="Example: prognos history elderly.death")(history)


@app.command(epilog="Example: prognos predict elderly.death patients.csv --out risks.csv")
def predict(
    model: Model,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A table of the model's inputs, or a study file.")],
    out: Annotated[Path, typer.Option(help="The .csv or .parquet file to write.")],
    read: Read = None,
    as_json: Json = False,
) -> None:
    """Write a risk for each row of a file."""
    from prognos.cli import printing
    from prognos.workflows.predict import predict_file

    with settled_by_options():
        predicted = predict_file(_workspace(), model, parse_source(file, read), out)
    print_json(asdict(predicted)) if as_json else printing.print_predicted(predicted)


app.command(epilog="Example: prognos evaluate elderly.death this-year.csv")(evaluate)
app.command(epilog="Example: prognos recalibrate elderly.death north.yaml --as north.death")(recalibrate)


@app.command(epilog="Example: prognos serve --port 8080")
def serve(
    host: Annotated[
        str | None, typer.Option(help="In place of service.yaml's. Any but loopback needs PROGNOS_TOKEN.")
    ] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="In place of service.yaml's.")] = None,
    preview: Annotated[
        str | None, typer.Option(metavar="NAME/VERSION", help="Serve only this version, marked as a preview.")
    ] = None,
) -> None:
    """Serve every Production model over HTTP, with a calculator page."""
    _workspace().service()
    from prognos.cli import printing
    from prognos.workflows.serve import serve

    serve(_workspace(), host, port, preview, printing.Terminal())


@app.command(epilog="Example: prognos ui --port 5001")
def ui(
    port: Annotated[int, typer.Option(min=1, max=65535)] = 5000,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """Start MLflow's UI, and open it on the runs."""
    from prognos.cli import printing
    from prognos.workflows.ui import show_runs

    show_runs(_workspace(), port, browser, printing.Terminal())


@app.command(epilog="Example: prognos schemas")
def schemas() -> None:
    """Write the JSON Schemas from which editors complete the workspace's files."""
    from prognos.config.schemas import schema_files

    Path("schemas").mkdir(exist_ok=True)
    for path, text in schema_files().items():
        Path(path).write_text(text, encoding="utf-8")
        print(f"Wrote {path}")


def _workspace() -> "Workspace":
    from prognos.config.workspace import Workspace

    return Workspace()
