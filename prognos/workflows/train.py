"""The steps of the main job. Workers search; this process alone writes to the store."""

from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing
from itertools import count

from threadpoolctl import threadpool_limits

from prognos.checks.validation import FailedValidationError
from prognos.evaluation.assessment import assess
from prognos.evaluation.context import Context
from prognos.evaluation.units import ArmResult, Unit
from prognos.evaluation.workers import Workers, open_workers
from prognos.report.masked_records import mask_validation
from prognos.search.cache import Cache
from prognos.search.plan import cross_with_sets, plan_arms
from prognos.tracking.runs import Run, code_tags, link_from_launcher
from prognos.tracking.store import Store
from prognos.workflows.analyse import plan_analyses, run_analyses
from prognos.workflows.assemble import assemble_model, with_reference
from prognos.workflows.check import Checked, check
from prognos.workflows.job import Job
from prognos.workflows.memory import release_memory
from prognos.workflows.overview import log_overview
from prognos.workflows.plan import Plan, plan_outcome
from prognos.workflows.progress import Progress
from prognos.workflows.record import Record
from prognos.workflows.results import RunResult
from prognos.workflows.resume import resumable


def train(job: Job, progress: Progress) -> RunResult:
    arms, analyses = plan_arms(job.protocol, job.workspace.root), plan_analyses(job.protocol)
    store = Store(job.workspace)
    experiment = store.experiment(job.project.name)
    checked = _gate(job, store, experiment, progress)
    cohort, sets = checked.cohort, job.project.study.predictor_sets
    arms = cross_with_sets(arms, {name: cohort.predictors_named(each) for name, each in sets.items()})
    plans = [plan_outcome(job, cohort, name, arms) for name in job.outcomes]
    if job.budget is not None:
        progress.note("With a time budget, results depend on this machine's speed and may differ from run to run.")

    with resumable(store, job, checked, progress) as cache, threadpool_limits(1), ExitStack() as stack:
        records = {name: Record(job, checked, store, name, cache) for name in job.outcomes}
        plans = [plan for plan in plans if not records[plan.outcome].result]
        workers = stack.enter_context(open_workers(cohort.predictor_frame, job.jobs, job.scheduler))
        if job.scheduler:
            progress.note(f"Searching on {job.scheduler}. Its workers' threads: {workers.count}.")
        runs = {plan.outcome: stack.enter_context(records[plan.outcome].open(experiment)) for plan in plans}
        link_from_launcher(store, runs)
        for plan, found in stack.enter_context(closing(_search(plans, workers, cache, job.budget, progress))):
            context = _conclude(job, checked, plan, found, workers, cache.part(plan.outcome))
            records[plan.outcome].write(
                runs[plan.outcome], context, run_analyses(analyses, context, progress), progress
            )
            cache.part(plan.outcome).clear()
            del context, found
        outcomes = [record.result for record in records.values() if record.result]
        exhibits = {name: record.main_tables for name, record in records.items()}
        overview = str(log_overview(store, job.project, outcomes, exhibits)) if len(outcomes) > 1 else None
    return RunResult(tuple(outcomes), overview, store.runs_page(experiment))


def _gate(job: Job, store: Store, experiment: str, progress: Progress) -> Checked:
    try:
        checked = check(job.project, progress, outcomes=job.outcomes, policy=job.policy)
    except FailedValidationError as error:
        with Run.start(store, experiment, "gate", code_tags(job.workspace.root)) as run:
            link_from_launcher(store, {"gate": run})
            run.log_json(mask_validation(error.validation, job.project.study.min_cell).as_dict(), "validation.json")
            run.log(metrics={"failed_rules": len(error.validation.failures)})
            raise
    progress.cohort(checked)
    return checked


def _search(
    plans: Sequence[Plan], workers: Workers, cache: Cache, budget: float | None, progress: Progress
) -> Generator[tuple[Plan, list[ArmResult]]]:
    """Each outcome's results in turn, while the workers go on with the next."""
    units = [unit for plan in plans for unit in plan.units]
    caches = [cache.part(plan.outcome).part(place) for plan in plans for place in range(len(plan.units))]
    done = count()
    with closing(workers.map(units, caches, budget)) as results:
        for plan in plans:
            release_memory()
            found = list[ArmResult]()
            for _ in plan.units:
                progress.step(f"Searching: {plan.outcome}", next(done), len(units))
                found += next(results)
            yield plan, found


def _conclude(
    job: Job, checked: Checked, plan: Plan, found: list[ArmResult], workers: Workers, cache: Cache
) -> Context:
    study, further = job.project.study, count()

    def run_units(units: Sequence[Unit]) -> list[list[ArmResult]]:
        return list(workers.map(units, [cache.part("further", next(further)) for _ in units], None))

    assessment = assess(plan.sample, plan.arms, plan.scheme, found, study.threshold, plan.score)
    model = assemble_model(checked, plan.outcome, plan.sample, assessment.chosen)
    model = with_reference(model, checked, plan.sample, assessment)
    subject = study, checked.cohort, plan.outcome, plan.sample, model, checked.validation, assessment
    return Context(*subject, job.protocol, plan.arms, run_units)
