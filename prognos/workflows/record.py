"""Logs, registers and judges one outcome's result."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace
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
from prognos.search.cache import Cache
from prognos.stats.estimate import Estimate
from prognos.tables.write import write_table
from prognos.tracking.registry import Registry, Version
from prognos.tracking.runs import Run, code_tags
from prognos.tracking.store import Store
from prognos.workflows.challenge import FINGERPRINT
from prognos.workflows.check import Checked
from prognos.workflows.job import Job
from prognos.workflows.known_patients import evidence_file
from prognos.workflows.log_search import log_search, members
from prognos.workflows.progress import Progress
from prognos.workflows.promote import earlier_verdict, promote
from prognos.workflows.results import OutcomeResult

INTERNAL_ONLY = "internal only"


class Record:
    """Stopped at any point and made again from the same cache, it ends with one version."""

    def __init__(self, job: Job, checked: Checked, store: Store, outcome: str, cache: Cache) -> None:
        self._job, self._checked, self._outcome = job, checked, outcome
        self._store, self._registry, self._cache = store, Registry(store), cache
        run_id = cache.get(outcome, "run")
        self._version = self._registry.made_by(run_id) if run_id else None
        self.result: OutcomeResult | None = None
        self.main_tables: list[Exhibit] = []
        if self._version and (kept := cache.get(run_id)):
            result, self.main_tables = kept
            # The workspace may have moved since.
            self.result = replace(result, report=str(self._folder(run_id) / Path(result.report).name))

    def open(self, experiment: str) -> Run:
        if self._version:
            return Run.reopen(self._store, experiment, self._version.run_id)
        return Run.start(self._store, experiment, self._outcome, code_tags(self._job.workspace.root))

    def write(self, run: Run, context: Context, exhibits: Sequence[Exhibit], progress: Progress) -> None:
        job, study, folder = self._job, context.study, self._folder(run.id)
        digest = context.cohort.digest(self._outcome)
        chapters = run_chapters(context, exhibits, job.command(self._outcome), digest, progress.note)
        if not self._version:
            log_search(run, context, exhibits, progress)
            run.log(params=_params(job, digest, self._outcome, context.assessment))
        version = self._version or self._register(run, context)
        own = Patients.of(context.sample, context.cohort.rows(self._outcome), study.id, context.model.question.source)
        verdict = self._version and earlier_verdict(self._registry, version, job.policy)
        verdict = verdict or promote(self._registry, version, job.policy, own=own)

        chapters.insert(0, verdict_chapter.chapter(context, str(version), verdict))
        subtitle = " · ".join(filter(None, [study.title, str(version)]))
        report = write_page(folder, f"Risk of {context.model.question.text}", subtitle, chapters, study.min_cell)
        run.log_folder(folder)
        run.end()
        self.main_tables = [replace(each, figure=None) for each in exhibits if each.headline]
        self.result = OutcomeResult.of(context, version, verdict, report, self.main_tables)
        self._cache.put((self.result, self.main_tables), run.id)

    def _register(self, run: Run, context: Context) -> Version:
        """All that a version needs is stored before it exists."""
        study, sample, frame = context.study, context.sample, context.cohort.rows(self._outcome)
        counts = {"patients": len(sample), "events": sample.events, "observed_risk": sample.observed_risk}
        run.log_estimates(context.assessment.estimates() | {name: Estimate(value) for name, value in counts.items()})
        kept = evidence(sample, context.assessment, frame[study.id] if study.id else None, frame[context.model.inputs])
        write_table(kept, evidence_file(self._store, run.id))
        _write_inputs(self._folder(run.id), self._job, self._checked, self._outcome)
        run.log_folder(self._folder(run.id))

        tags = {"validation": INTERNAL_ONLY, "known_at_index": str(study.known_at_index).lower()}
        tags[FINGERPRINT] = _fingerprint(self._job, context)
        strongest = strongest_predictors(sample).items()
        tags["strongest_predictors"] = ", ".join(f"{name} (AUROC {auroc:.2f})" for name, auroc in strongest)
        self._cache.put(run.id, self._outcome, "run", lasting=True)
        name = f"{self._job.project.name}.{self._outcome}"
        return self._registry.register(name, run, context.model, tags, verdict_chapter.model_card(context))

    def _folder(self, run_id: str) -> Path:
        return self._store.local("reports", self._job.project.name, self._outcome, run_id)


def _fingerprint(job: Job, context: Context) -> str:
    """Of the data and the recipe. The seed, and how the recipe is evaluated, make no other model."""
    sample = context.sample
    rows = np.sort(input_keys(sample.predictors) + sample.label.astype(np.uint64))
    recipe = job.protocol.model_dump_json(exclude={"evaluation", "analyses"})
    return hashlib.sha256(rows.tobytes() + f"{recipe}{job.budget}{__version__}".encode()).hexdigest()


def _params(job: Job, digest: str, outcome: str, assessment: Assessment) -> dict[str, object]:
    return {
        "outcome": outcome,
        "protocol": job.protocol_name,
        "seed": job.project.study.seed,
        "data_digest": digest,
        "evaluation": assessment.scheme.text,
        "arm": assessment.chosen.name,
        "members": members(assessment.chosen),
    } | ({"trials": job.protocol.search.trials} if job.budget is None else {"budget": job.budget})


def _write_inputs(folder: Path, job: Job, checked: Checked, outcome: str) -> None:
    for name, content in job.files.items():
        (folder / name).write_bytes(content)
    cohort = checked.outcome_summary(outcome) | {"notes": checked.cohort.notes}
    min_cell = job.project.study.min_cell
    cohort = mask_summary(cohort, checked.cohort.outcomes[outcome], min_cell)
    for name, document in ("validation", mask_validation(checked.validation, min_cell).as_dict()), ("cohort", cohort):
        (folder / f"{name}.json").write_text(json.dumps(document, indent=1), encoding="utf-8")
