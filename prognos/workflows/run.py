"""The main job, as Python calls it."""

from pathlib import Path
from typing import TYPE_CHECKING

from prognos.config.workspace import Workspace
from prognos.errors import machine_faults
from prognos.workflows.job import plan_job
from prognos.workflows.progress import SILENT, Progress

if TYPE_CHECKING:
    from prognos.workflows.results import RunResult


def run(
    project: str | None = None,
    *,
    outcome: str | None = None,
    protocol: str | None = None,
    trials: int | None = None,
    repeats: int | None = None,
    budget: float | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    workspace: str | Path = ".",
    progress: Progress = SILENT,
) -> "RunResult":
    """Gates the data, then searches, evaluates and registers a model for each outcome, and promotes those that pass."""
    job = plan_job(
        Workspace(Path(workspace)),
        project,
        outcome=outcome,
        protocol=protocol,
        trials=trials,
        repeats=repeats,
        budget=budget,
        jobs=jobs,
        scheduler=scheduler,
    )
    progress.step("Starting")
    # Imported here, so that a mistake in a file is reported before the seconds that these libraries take to load.
    from prognos.workflows.train import train

    with machine_faults():
        return train(job, progress)
