"""What a caller needs to know of a model before asking it."""

from typing import Any

from pydantic import BaseModel

from prognos.checks.rules import FINITE, Rule
from prognos.config.expression import parse, sources_of
from prognos.model.contract import Contract
from prognos.model.field import Field
from prognos.service.champions import Served


class Input(Field):
    nullable: bool
    """Whether null is accepted. The field itself is always required."""
    minimum: float | None
    """A lower value is refused."""
    maximum: float | None
    """A higher value is refused."""
    choices: list[float | str] | None
    """The values that the suite lists."""


class Entry(BaseModel):
    model: str
    version: int
    preview: bool
    risk_of: str
    average_risk: float
    threshold: float | None
    population: list[str]
    validation: str | None
    inputs: list[Input]
    labels: dict[str, str]


class Catalogue(BaseModel):
    models: list[Entry]


def entry(served: Served) -> Entry:
    question, contract = served.model.question, served.model.contract
    return Entry(
        model=served.version.name,
        version=served.version.number,
        preview=served.preview,
        risk_of=question.text,
        average_risk=question.average_risk,
        threshold=question.threshold,
        population=[condition.text for condition in contract.population],
        validation=served.version.tags.get("validation"),
        inputs=inputs(contract),
        labels={field.name: field.label for field in (*contract.fields, *contract.derived)},
    )


def inputs(contract: Contract) -> list[Input]:
    return [_input(field, contract) for field in contract.fields]


def _input(field: Field, contract: Contract) -> Input:
    rules = [rule for rule in contract.rules if rule.columns == (field.name,)]
    # A drafted suite bounds an unfamiliar column only to keep infinity out.
    hard = [rule for rule in rules if rule.critical and (rule.low, rule.high) != (-FINITE, FINITE)]
    return Input(
        **field.model_dump(),
        nullable=all(rule.kind != "not_null" for rule in hard) and field.name not in _deciding(contract),
        minimum=max((rule.low for rule in hard if rule.low is not None), default=None),
        maximum=min((rule.high for rule in hard if rule.high is not None), default=None),
        choices=_choices(field, [rule for rule in rules if rule.kind == "in_set"]),
    )


def _deciding(contract: Contract) -> set[str]:
    """The inputs without which a condition of the population cannot be met, whatever the others are."""
    blank = contract.screen({field.name: [None] for field in contract.fields})[0]
    formulas = {each.name: each.expression for each in contract.derived}
    return {
        name
        for expression in (parse(condition.expression) for condition in contract.population)
        if len(sources := sources_of(formulas, expression.columns)) == 1 and expression(blank)[0] != 1
        for name in sources
    }


def _choices(field: Field, sets: list[Rule]) -> list[Any] | None:
    if not sets:
        return None
    suited = (value for value in sets[0].values if isinstance(value, str) == (field.kind == "text"))
    return [value for value in suited if all(value in rule.values for rule in sets)]
