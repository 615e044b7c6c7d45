"""The patients of `promote --on FILE`."""

from prognos.config.source import Source
from prognos.config.workspace import Workspace
from prognos.errors import InputError
from prognos.evaluation.head_to_head import Patients
from prognos.tracking.registry import Registry, Version
from prognos.workflows.external import External, external_patients


def other_patients(workspace: Workspace, registry: Registry, version: Version, source: Source) -> Patients:
    found = external_patients(workspace, registry, version, source)
    if found.source != (own := found.model.question.source):
        raise InputError(
            f"These patients are of '{found.source}', and cannot decide which version serves '{own}'. To see how a "
            f"version does on them: prognos evaluate {version} {source.file}"
        )
    return patients_of(found)


def patients_of(found: External) -> Patients:
    frame = found.cohort.rows(found.model.question.outcome)
    return Patients.of(found.sample, frame, found.study.id, found.source)
