"""The patients of `promote --on FILE`."""

from prognos.config.source import Source
from prognos.config.workspace import Workspace
from prognos.evaluation.head_to_head import Patients
from prognos.tracking.registry import Registry, Version
from prognos.workflows.external import External, external_patients


def other_patients(
    workspace: Workspace, registry: Registry, version: Version, source: Source, source_name: str | None = None
) -> Patients:
    return patients_of(external_patients(workspace, registry, version, source, source_name))


def patients_of(found: External) -> Patients:
    frame = found.cohort.rows(found.model.question.outcome)
    return Patients.of(found.sample, frame, found.study.id, found.source)
