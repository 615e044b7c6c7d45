"""All that a chapter or an analysis is given, from a real fit without a store."""

from prognos.config.workspace import Workspace
from prognos.evaluation.assessment import assess
from prognos.evaluation.context import Context
from prognos.evaluation.splits import plan_splits
from prognos.evaluation.units import plan_units, run_unit
from prognos.search.plan import plan_arms
from prognos.workflows.assemble import assemble_model
from prognos.workflows.check import check


def context_of(root, protocol, project="ward", **evaluation):
    found = Workspace(root).project(project)
    checked, outcome = check(found), next(iter(found.study.outcomes))
    sample, arms = checked.cohort.sample(outcome), plan_arms(protocol, root)
    scheme = plan_splits(sample, protocol.evaluation.model_copy(update=evaluation), 0)
    results = [each for unit in plan_units(outcome, sample, arms, scheme, 0) for each in run_unit(unit)]
    assessment = assess(sample, arms, scheme, results)
    model = assemble_model(checked, outcome, sample, assessment.chosen)
    subject = found.study, checked.cohort, outcome, sample, model, checked.validation, assessment
    return Context(*subject, protocol, tuple(arms), lambda units: [run_unit(unit) for unit in units])
