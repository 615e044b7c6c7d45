"""Logs, registers and judges one outcome's result."""

import hashlib
import json
import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from prognos import __version__
from prognos.checks.leaks import strongest_predictors
from prognos.evaluation.assessment import Assessment
from prognos.evaluation.context import Context
from prognos.evaluation.evidence import evidence, input_keys
from prognos.evaluation.head_to_head import Patients
from prognos.report.chapters import verdict as verdict_chapter
from prognos.report.contents import run_chapters
from prognos.report.exhibit import Exhibit
from prognos.report.masked_records import mask_summary, mask_validation
from prognos.report.page import write_page
from prognos.stats.estimate import Estimate
from prognos.tables.write import write_table
from prognos.tracking.registry import Registry
from prognos.tracking.runs import Run, flatten
from prognos.tracking.store import Store
from prognos.workflows.challenge import FINGERPRINT
from prognos.workflows.check import Checked
from prognos.workflows.job import Job
from prognos.workflows.log_search import members
from prognos.workflows.progress import Progress
from prognos.workflows.promote import promote
from prognos.workflows.results import MainTable, OutcomeResult

INTERNAL_ONLY = "internal only"


def record_outcome(
    job: Job,
    checked: Checked,
    context: Context,
    exhibits: Sequence[Exhibit],
    store: Store,
    run: Run,
    progress: Progress,
) -> OutcomeResult:
    study, cohort, registry = job.project.study, checked.cohort, Registry(store)
    outcome, sample, assessment, model = context.outcome, context.sample, context.assessment, context.model
    folder = store.local("reports", job.project.name, outcome, run.id)

    counts = {"patients": len(sample), "events": sample.events, "observed_risk": sample.observed_risk}
    digest = cohort.digest(outcome)
    run.log(params=_params(job, digest, outcome, assessment))
    run.log_estimates(assessment.estimates() | {name: Estimate(value) for name, value in counts.items()})
    frame = cohort.rows(outcome)
    kept = evidence(sample, assessment, frame[study.id] if study.id else None, frame[model.inputs])
    write_table(kept, store.local("evidence") / f"{run.id}.parquet")

    tags = {"validation": INTERNAL_ONLY, "known_at_index": str(study.known_at_index).lower()}
    tags[FINGERPRINT] = _fingerprint(job, context)
    strongest = strongest_predictors(sample).items()
    tags["strongest_predictors"] = ", ".join(f"{name} (AUROC {auroc:.2f})" for name, auroc in strongest)
    chapters = run_chapters(context, exhibits, job.command(outcome), digest, progress.note)
    version = registry.register(f"{job.project.name}.{outcome}", run, model, tags, verdict_chapter.model_card(context))
    verdict = promote(registry, version, job.policy, own=Patients.of(sample, frame, study.id, model.question.source))

    _write_inputs(folder, job, checked, outcome)
    chapters.insert(0, verdict_chapter.chapter(context, str(version), verdict))
    subtitle = " · ".join(filter(None, [study.title, str(version)]))
    report = write_page(folder, f"Risk of {model.question.text}", subtitle, chapters, study.min_cell)
    run.log_folder(folder)
    return OutcomeResult(
        outcome=outcome,
        model=version.name,
        version=version.number,
        run_id=run.id,
        promoted=verdict.promoted,
        reason=verdict.reason,
        criteria=verdict.criteria,
        report=str(report),
        events=sample.events,
        observed_risk=sample.observed_risk,
        arm=assessment.chosen.name,
        evaluation=assessment.scheme.text,
        metrics=flatten(assessment.estimates()),
        tables=tuple(
            MainTable(each.title, each.caption, json.loads(each.table[list(each.headline)].to_json(orient="records")))
            for each in exhibits
            if each.headline and each.table is not None
        ),
    )


def _fingerprint(job: Job, context: Context) -> str:
    """Of the data and the recipe. The seed, and how the recipe is evaluated, make no other model."""
    sample = context.sample
    rows = np.sort(input_keys(sample.predictors) + sample.label.astype(np.uint64))
    recipe = job.protocol.model_dump_json(exclude={"evaluation", "analyses"})
    return hashlib.sha256(rows.tobytes() + f"{recipe}{job.budget}{__version__}".encode()).hexdigest()


def _params(job: Job, digest: str, outcome: str, assessment: Assessment) -> dict[str, object]:
    return {
        "outcome": outcome,
        "protocol": job.protocol_file.stem,
        "seed": job.project.study.seed,
        "data_digest": digest,
        "evaluation": assessment.scheme.text,
        "arm": assessment.chosen.name,
        "members": members(assessment.chosen),
    } | ({"trials": job.protocol.search.trials} if job.budget is None else {"budget": job.budget})


def _write_inputs(folder: Path, job: Job, checked: Checked, outcome: str) -> None:
    shutil.copyfile(job.project.study_file, folder / "study.yaml")
    shutil.copyfile(job.protocol_file, folder / "protocol.yaml")
    cohort = checked.outcome_summary(outcome) | {"notes": checked.cohort.notes}
    min_cell = job.project.study.min_cell
    cohort = mask_summary(cohort, checked.cohort.outcomes[outcome], min_cell)
    for name, document in ("validation", mask_validation(checked.validation, min_cell).as_dict()), ("cohort", cohort):
        (folder / f"{name}.json").write_text(json.dumps(document, indent=1), encoding="utf-8")
