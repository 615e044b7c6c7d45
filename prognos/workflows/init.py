"""Starts a project: a draft from the user's table, or a bundled example."""

import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from prognos.config.section import NAME_PATTERN
from prognos.config.workspace import Project, Workspace
from prognos.drafting import bundled
from prognos.drafting.laying import laid
from prognos.drafting.names import safe_name
from prognos.drafting.request import Request
from prognos.errors import GateError, InputError
from prognos.workflows.progress import SILENT, Progress

if TYPE_CHECKING:
    from prognos.drafting.roles import Role
    from prognos.workflows.check import Checked


@dataclass(frozen=True)
class Drafted:
    project: Project
    written: list[Path]
    roles: dict[str, "Role"]
    hints: list[str]
    outcomes: list[dict[str, Any]]
    """Each outcome's rows at risk, events and strongest predictors, before the gate."""
    checked: "Checked | None"
    refusal: str | None
    """What the gate says, where it does not pass."""

    def as_dict(self) -> dict[str, Any]:
        return {
            "project": self.project.name,
            "written": list(map(str, self.written)),
            "id": self.project.study.id,
            "predictors": self.project.study.predictors,
            "columns": {name: asdict(role) for name, role in self.roles.items()},
            "outcomes": self.outcomes,
            "hints": self.hints,
            "gate": {"passed": self.refusal is None, "message": self.refusal},
        }


def lay_example(workspace: Workspace, name: str) -> list[Path]:
    files = bundled.example_files(workspace.root, name)
    _require_free(workspace, name, "Lay the example in another folder.")
    return lay_workspace(workspace, files)


def lay_workspace(workspace: Workspace, files: dict[Path, str] | None = None) -> list[Path]:
    files, ignored = (files or {}) | bundled.workspace_files(workspace.root), _ignored(workspace, None)
    with laid(files, ignored):
        return [*files, *ignored]


def init(workspace: Workspace, request: Request, progress: Progress = SILENT) -> Drafted:
    name = request.project
    if not re.fullmatch(NAME_PATTERN, name):
        raise InputError(f"--name: use letters, digits, _ and -, as in '{safe_name(name, 'study')}'.")
    _require_free(workspace, name, "Choose another name with --name, or delete it to draft again.")
    progress.step("Reading the table")
    # Imported here, so that a mistake in the command is reported before these libraries load.
    from prognos.checks.drafting import draft_suite, write_suite
    from prognos.drafting.draft import draft_study, summarise_outcomes, without_leaks
    from prognos.drafting.hints import hints
    from prognos.drafting.study_text import study_text
    from prognos.workflows.check import check

    draft = draft_study(request)
    progress.step("Choosing the predictors")
    draft, cohort = without_leaks(draft)

    study_file = workspace.study_file(name)
    files = {
        study_file: study_text(draft, study_file.parent),
        workspace.suite_file(name): "",
        **bundled.workspace_files(workspace.root),
    }
    ignored = _ignored(workspace, request.file)
    with laid(files, ignored):
        write_suite(draft_suite(name, draft.table.frame, draft.study()), workspace.suite_file(name))
        project, checked, refusal = workspace.project(name), None, None
        try:
            checked = check(project, progress)
        except GateError as error:
            refusal = str(error)
        return Drafted(
            project, [*files, *ignored], draft.roles, hints(draft), summarise_outcomes(cohort), checked, refusal
        )


def _require_free(workspace: Workspace, name: str, remedy: str) -> None:
    if taken := [str(file) for file in (workspace.study_file(name), workspace.suite_file(name)) if file.exists()]:
        raise InputError(f"The project {name} exists ({', '.join(taken)}), and init never overwrites. {remedy}")


def _ignored(workspace: Workspace, table: Path | None) -> dict[Path, str]:
    lines = bundled.ignore_lines(workspace.root, table)
    return {workspace.root / ".gitignore": lines} if lines else {}
