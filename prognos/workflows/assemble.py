"""Puts the study's question, the suite's rules and the exported fit together as one RiskModel."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from prognos.cohort.sample import Sample
from prognos.config.expression import columns_in, formulas_for
from prognos.config.study import ColumnSpec
from prognos.evaluation.aggregates import describe_training, histogram
from prognos.evaluation.appraisal import MODEL
from prognos.evaluation.assessment import Assessment, threshold_of
from prognos.model.contract import Condition, Contract, Derived
from prognos.model.field import Field
from prognos.model.histories import Histories
from prognos.model.risk_model import Question, RiskModel
from prognos.model.shapley import Background
from prognos.search.arm import ArmFit
from prognos.search.export import export
from prognos.tables.arrays import to_arrays
from prognos.workflows.check import Checked

BACKGROUND_FROM = 50_000


def assemble_model(checked: Checked, outcome: str, sample: Sample, fit: ArmFit) -> RiskModel:
    assert fit.ensemble is not None
    study = checked.project.study
    question = Question(
        outcome=outcome,
        label=study.outcomes[outcome].label or outcome,
        horizon=study.follow_up.horizon if study.follow_up else None,
        unit=study.follow_up.unit if study.follow_up else None,
        average_risk=sample.observed_risk,
        threshold=threshold if (threshold := threshold_of(fit, study.threshold)) < 1 else None,
        id_column=study.id,
        source=study.source or checked.project.name,
        definition={
            "outcome": study.outcomes[outcome].meaning,
            "competing": study.competitor(outcome),
            "index": study.index.model_dump(mode="json", exclude_defaults=True, exclude={"date"}),
        },
    )
    some = sample.predictors.iloc[:BACKGROUND_FROM]
    background = Background.fit(fit.ensemble.encoder, to_arrays(some, some.columns))
    contract = _contract(checked, question, fit)
    histories = Histories.of(study, checked.cohort.features, (field.name for field in contract.fields))
    return RiskModel(question, contract, export(fit.ensemble, sample.predictors), background, histories=histories)


def with_reference(model: RiskModel, checked: Checked, sample: Sample, assessment: Assessment) -> RiskModel:
    cohort, min_cell = checked.cohort, checked.project.study.min_cell
    frame = cohort.rows(model.question.outcome)
    risks = histogram(assessment.risks[MODEL], assessment.tested.patient, min_cell)
    return replace(model, reference=describe_training(model.contract, frame, sample.patient, risks, min_cell))


def _contract(checked: Checked, question: Question, fit: ArmFit) -> Contract:
    study, cohort, at_risk = checked.project.study, checked.cohort, checked.cohort.outcomes[question.outcome]
    population = [Condition(expression=text, text=f"with {text}") for text in study.include]
    if at_risk.prevalent:
        contact = study.outcomes[question.outcome].loss_of_contact
        text = f"seen in the last {contact.silent_days:g} days" if contact else f"with no earlier {question.label}"
        population.append(Condition(expression=f"`{at_risk.prevalent}` == 0", text=text))
    named = [*(fit.predictors or cohort.predictors), *sorted(columns_in(each.expression for each in population))]
    formulas = formulas_for(study.derive, named)
    marks = [*dict.fromkeys(mark for table in study.tables.values() if not table.time for mark in table.missing)]
    made = {*study.derive, *(feature.name for feature in cohort.features)}
    fields = {
        name: Field.describe(
            cohort.column(question.outcome, name),
            cohort.columns.get(name, ColumnSpec()),
            () if name in made else marks,
            cohort.bounds.get(name),
        )
        for name in dict.fromkeys([*named, *sorted(columns_in(formulas.values()))])
    }
    rules = [rule for each in checked.expectations if (rule := each.rule()) and fields.keys() >= set(rule.columns)]
    derived = [Derived(**dict(fields.pop(name)), expression=text) for name, text in formulas.items()]
    return Contract(
        fields=(*fields.values(),),
        derived=(*derived,),
        rules=(*rules,),
        population=(*population,),
        most_unknown=_most_unknown([cohort.column(question.outcome, name) for name in fields]),
    )


def _most_unknown(inputs: Sequence[pd.Series]) -> int:
    """Half the inputs, or as many as a training patient lacked. Beyond that, the effects of gaps add up untested."""
    return max((len(inputs) + 1) // 2, int(np.max(sum(column.isna().to_numpy(np.int16) for column in inputs))))
