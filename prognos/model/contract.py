"""Whom a model answers for, and with what values. The same checks guard every way of asking."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from prognos.checks.rules import Bounds, Rule, is_listed
from prognos.config.expression import Columns, is_missing, parse
from prognos.config.section import Section
from prognos.model.field import Field

RawColumns = Mapping[str, pd.Series | Sequence[Any]]
_Test = tuple[str, str, str, bool, np.ndarray]
# The field of a finding about a whole patient.
WHOLE = "patients"


@dataclass(frozen=True)
class Finding:
    """Something wrong with some rows. It never repeats a patient's value."""

    field: str
    rule: str
    message: str
    refuses: bool
    rows: np.ndarray


class Condition(Section):
    expression: str
    text: str
    """Who is in the population, in words."""


class Derived(Field):
    """A column that the model calculates from its inputs."""

    expression: str


class Contract(Section):
    fields: tuple[Field, ...]
    derived: tuple[Derived, ...] = ()
    rules: tuple[Rule, ...]
    population: tuple[Condition, ...]
    most_unknown: int | None = None
    """How many inputs a patient may lack. One must be known in any case."""

    def screen(self, raw: RawColumns) -> tuple[Columns, list[Finding]]:
        columns, findings = {}, []
        for field in self.fields:
            columns[field.name], wrong = field.read(raw[field.name])
            if wrong:
                message = f"{field.name} must be {field.expected}"
                findings.append(Finding(field.name, "type", message, True, np.array(wrong)))
        for each in self.derived:
            columns[each.name] = parse(each.expression)(columns)
        for name, rule, message, refuses, mask in self._tests(columns):
            for earlier in findings:
                # One message for each field of each patient, unless a graver one follows.
                if name in (earlier.field, WHOLE) and earlier.refuses >= refuses:
                    mask[earlier.rows] = False
            if np.count_nonzero(mask):
                findings.append(Finding(name, rule, message, refuses, mask.nonzero()[0]))
        return columns, findings

    def _tests(self, columns: Columns) -> Iterator[_Test]:
        """Each test's field, rule, message, whether it refuses, and the rows that fail it."""
        for rule in self.rules:
            if np.count_nonzero(broken := rule.broken(columns)):
                yield rule.columns[0], rule.kind, rule.text, rule.critical, broken
        for condition in self.population:
            expression = parse(condition.expression)
            met, name = expression(columns), expression.columns[0]
            yield name, "population", f"the model is only for patients {condition.text}", True, met == 0
            undecided = f"a missing value leaves open whether this is a patient {condition.text}"
            yield name, "population", undecided, True, np.isnan(met)
        doubts, count = list(self._doubts(columns)), len(self.fields)
        most = count - 1 if self.most_unknown is None else min(self.most_unknown, count - 1)
        # Only a field with a doubt can have a gap, so the usual request skips this.
        if len(doubts) > most:
            unknown = sum(is_missing(columns[field.name]).astype(int) for field in self.fields)
            message = f"too little is known: a risk needs at least {count - most} of the model's {count} inputs"
            yield WHOLE, "missing", message, True, np.asarray(unknown) > most
        for field, missing, unusual in doubts:
            name = field.name
            yield name, "missing", f"{name} is missing, and knowing it could change the risk", False, missing
            if field.usual:
                low, high = field.usual
                message = f"{name} is outside the range that was usual in training, {low:g} to {high:g}: check its unit"
            else:
                message = f"{name} has a level that was rare or absent in training"
            yield name, "unusual", message, False, unusual

    def _doubts(self, columns: Columns) -> Iterator[tuple[Field, np.ndarray, np.ndarray]]:
        """Fields, with the rows where they are missing and where unusual. All numbers are compared at once."""
        numbers, usual = self._usual
        if numbers:
            matrix = np.array([columns[field.name] for field in numbers])
            missing, unusual = np.isnan(matrix), usual.outside(matrix)
            for place in (missing | unusual).any(axis=1).nonzero()[0].tolist():
                yield numbers[place], missing[place], unusual[place]
        for field, seen in self._seen:
            values = columns[field.name]
            yield field, is_missing(values), is_listed(values, seen, invert=True)

    @cached_property
    def _usual(self) -> tuple[list[Field], Bounds]:
        numbers = [field for field in (*self.fields, *self.derived) if field.kind != "text"]
        limits = np.array([field.usual or (-np.inf, np.inf) for field in numbers]).reshape(-1, 2)
        return numbers, Bounds(limits[:, :1], limits[:, 1:])

    @cached_property
    def _seen(self) -> list[tuple[Field, frozenset[object]]]:
        return [
            (each, frozenset({None, *each.levels})) for each in (*self.fields, *self.derived) if each.kind == "text"
        ]
