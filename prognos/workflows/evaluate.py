"""External validation of a registered version."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from prognos.cohort.flow import Flow
from prognos.config.source import Source
from prognos.config.workspace import Workspace
from prognos.evaluation.appraisal import Appraisal
from prognos.evaluation.context import Subject
from prognos.evaluation.transport import appraise_unchanged
from prognos.model.risk_model import RiskModel
from prognos.report.chapters import populations, verdict
from prognos.report.contents import performance_chapters
from prognos.report.exhibit import Chapter
from prognos.report.page import write_page
from prognos.stats.estimate import Estimate
from prognos.tracking.registry import Registry, Version
from prognos.tracking.runs import Run, code_tags, flatten, link_from_launcher
from prognos.tracking.store import Store
from prognos.workflows.external import External, external_patients
from prognos.workflows.progress import SILENT, Progress


@dataclass(frozen=True)
class Evaluated:
    model: str
    version: int
    run_id: str
    source: str
    report: str
    patients: int
    events: int
    observed_risk: float
    metrics: dict[str, float | None]
    findings: tuple[str, ...]
    flow: Flow
    notes: tuple[str, ...]


def evaluate(
    workspace: Workspace, model: str, source: Source, source_name: str | None = None, progress: Progress = SILENT
) -> Evaluated:
    registry = Registry(Store(workspace))
    version = registry.find(model)
    progress.step("Reading the patients")
    found = external_patients(workspace, registry, version, source, source_name)
    question = found.model.question
    appraisal = appraise_unchanged(found.sample, found.risk, question.threshold, found.study.seed, found.score)
    subject = subject_of(found, found.model, appraisal)
    progress.step("Writing the report")
    kind = "new patients of its own source" if found.source == question.source else "another source"
    scope = (
        f"This is a validation of {version} on {kind}, '{found.source}'. The constant risk is these patients' own.",
        *filter(None, [found.unchecked]),
    )
    opening = verdict.chapter(subject, str(version), None)
    chapters = [replace(opening, paragraphs=(*opening.paragraphs, *scope)), *body(found, subject, progress)]
    with start_run(workspace, registry.store, version, "evaluate", found, appraisal) as run:
        report = publish(registry.store, run, version, subject, chapters, f"External validation on {found.source}")
    summary = f"on {found.source}: {verdict.findings(subject)[2]}"
    tags = {f"external.{run.id}": summary, "external.latest": run.id}
    registry.tag(version, tags if found.unchecked else tags | {"validation": f"external, last on {found.source}"})
    return summarise(version, run, found, subject, chapters, report)


def subject_of(found: External, model: RiskModel, appraisal: Appraisal) -> Subject:
    return Subject(found.study, found.cohort, model.question.outcome, found.sample, model, found.validation, appraisal)


def body(found: External, subject: Subject, progress: Progress) -> list[Chapter]:
    """Every chapter after the verdict."""
    cohort, *others = performance_chapters(subject, progress.note)
    # Riley's criteria are for developing a model. Here the intervals show whether there were enough patients.
    cohort = replace(cohort, exhibits=tuple(each for each in cohort.exhibits if each.name != "sample_size"))
    return [cohort, populations.chapter(subject, found.model, found.drift), *others]


def start_run(
    workspace: Workspace, store: Store, version: Version, job: str, found: External, appraisal: Appraisal
) -> Run:
    tags = {"job": job, "model": version.name, "model.version": str(version.number), "model.run": version.run_id}
    experiment = store.client.get_run(version.run_id).info.experiment_id
    run = Run.start(store, experiment, f"{job} {version} on {found.source}", tags | code_tags(workspace.root))
    link_from_launcher(store, {job: run})
    sample, outcome = found.sample, found.model.question.outcome
    run.log(params={"outcome": outcome, "source": found.source, "data_digest": found.cohort.digest(outcome)})
    counts = {"patients": len(sample), "events": sample.events, "observed_risk": sample.observed_risk}
    run.log_estimates(appraisal.estimates() | {name: Estimate(value) for name, value in counts.items()})
    return run


def publish(store: Store, run: Run, version: Version, subject: Subject, chapters: Sequence[Chapter], what: str) -> Path:
    folder, title = store.local("reports", version.name, run.id), f"Risk of {subject.model.question.text}"
    report = write_page(folder, title, f"{what} · {version}", chapters, subject.study.min_cell)
    run.log_folder(folder)
    return report


def summarise(
    version: Version, run: Run, found: External, subject: Subject, chapters: Sequence[Chapter], report: Path
) -> Evaluated:
    compared = next(each for each in chapters if each.title == populations.TITLE)
    return Evaluated(
        model=version.name,
        version=version.number,
        run_id=run.id,
        source=found.source,
        report=str(report),
        patients=len(found.sample),
        events=found.sample.events,
        observed_risk=found.sample.observed_risk,
        metrics=flatten(subject.assessment.estimates()),
        findings=(*verdict.findings(subject), *compared.paragraphs),
        flow=found.flow,
        notes=found.notes,
    )
