"""Everything that one `run` command works from, read and checked before any heavy library loads."""

import shlex
import sys
from collections.abc import Mapping
from dataclasses import dataclass

from prognos.config.protocol import Protocol
from prognos.config.settings import Policy
from prognos.config.workspace import Project, Workspace
from prognos.errors import InputError, suggest


@dataclass(frozen=True)
class Job:
    workspace: Workspace
    project: Project
    outcomes: tuple[str, ...]
    protocol_name: str
    protocol: Protocol
    files: Mapping[str, bytes]
    """The study and the protocol as they were read, since the user may edit them while the run lasts."""
    policy: Policy
    budget: float | None
    jobs: int | None
    scheduler: str | None
    options: Mapping[str, object]
    """Those that were given, and that change the result."""

    def command(self, outcome: str) -> str:
        options = (f"--{key}={value}" for key, value in self.options.items() if value is not None)
        return shlex.join(["prognos", "run", self.project.name, f"--outcome={outcome}", *options])


def plan_job(
    workspace: Workspace,
    project: str | None,
    *,
    outcome: str | None,
    protocol: str | None,
    trials: int | None,
    repeats: int | None,
    budget: float | None,
    jobs: int | None,
    scheduler: str | None,
) -> Job:
    if jobs and scheduler:
        raise InputError("--jobs searches on this machine, and --scheduler on a cluster. Give one of them.")
    found = workspace.project(project)
    study = found.study
    if outcome and outcome not in study.outcomes:
        raise InputError(f"The project {found.name} has no outcome '{outcome}'. {suggest(outcome, study.outcomes)}")
    options = {"protocol": protocol, "trials": trials, "repeats": repeats, "budget": budget}
    if budget is not None and trials is None:
        trials = sys.maxsize
    protocol = protocol or study.protocol
    protocol_file = workspace.protocol_file(protocol)
    return Job(
        workspace=workspace,
        project=found,
        outcomes=(outcome,) if outcome else tuple(study.outcomes),
        protocol_name=protocol_file.stem,
        protocol=workspace.protocol(protocol).with_counts(trials, repeats),
        files={"study.yaml": found.study_file.read_bytes(), "protocol.yaml": protocol_file.read_bytes()},
        policy=workspace.policy(),
        budget=budget,
        options=options,
        jobs=jobs or workspace.tracking().workers,
        scheduler=None if jobs else scheduler or workspace.tracking().scheduler,
    )
