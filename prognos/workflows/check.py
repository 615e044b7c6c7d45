"""The gate and the cohort, with no fitting."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from prognos.checks.drafting import draft_suite, write_suite
from prognos.checks.leaks import leak_checks
from prognos.checks.suite import Expectation
from prognos.checks.validation import FailedValidationError, Validation
from prognos.cohort.build import Cohort, read_patients
from prognos.config.settings import Policy
from prognos.config.workspace import Project
from prognos.stats.censoring import Status
from prognos.workflows.gate import gate_cohort, gate_patients
from prognos.workflows.memory import release_memory
from prognos.workflows.progress import SILENT, Progress


@dataclass(frozen=True)
class Checked:
    project: Project
    cohort: Cohort
    expectations: tuple[Expectation, ...]
    validation: Validation
    policy: Policy

    def too_few_events(self, outcome: str) -> str | None:
        events, needed = self.cohort.outcomes[outcome].count(Status.EVENT), self.policy.min_events
        if events >= needed:
            return None
        return (
            f"{outcome} has too few events ever to be promoted: {events:,}, where the promotion policy needs "
            f"{needed:,}. Its models will stay in Staging until the cohort grows."
        )

    def outcome_summary(self, outcome: str) -> dict[str, Any]:
        at_risk = self.cohort.outcomes[outcome]
        return {
            "outcome": outcome,
            "flow": [asdict(step) for step in at_risk.flow],
            "at_risk": len(at_risk.rows),
            "events": at_risk.count(Status.EVENT),
            "competing": at_risk.count(Status.COMPETING),
            "censored": at_risk.count(Status.CENSORED),
            "observed_risk": self.cohort.sample(outcome).observed_risk,
            "censoring_depends_on": list(at_risk.censoring_depends_on),
            "too_few_events": self.too_few_events(outcome),
        }

    def as_dict(self) -> dict[str, Any]:
        return {
            "project": self.project.name,
            "validation": self.validation.as_dict(),
            "notes": self.cohort.notes,
            "predictors": self.cohort.predictors,
            "outcomes": [self.outcome_summary(outcome) for outcome in self.cohort.outcomes],
        }


def check(
    project: Project, progress: Progress = SILENT, *, outcomes: Iterable[str] = (), policy: Policy | None = None
) -> Checked:
    """Leaks are sought for `outcomes`: by default, for all."""
    progress.step("Checking the data")
    patients = read_patients(project)
    if not project.suite_file.exists():
        project.suite_file.parent.mkdir(exist_ok=True)
        write_suite(draft_suite(project.name, patients.frame, project.study), project.suite_file)
        progress.note(f"There was no suite, so {project.suite_file} was drafted from the data. Read it, and keep it.")
    gated = gate_patients(project, patients)
    progress.step("Building the cohort")
    cohort, expectations, validation = gate_cohort(project, gated)
    # The table as it was read is as large as the cohort.
    del patients, gated
    release_memory()
    progress.step("Looking for leaks")
    validation += leak_checks(project.study, cohort, tuple(outcomes or cohort.outcomes))
    if validation.failures:
        raise FailedValidationError(validation, "The cohort", f"The study is {project.study_file}.")
    return Checked(project, cohort, expectations, validation, policy or Policy())
