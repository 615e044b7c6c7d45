"""A Great Expectations suite file, read without importing that library."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

import pandas as pd
from pydantic import BaseModel, ValidationError

from prognos.checks.rules import FINITE, Rule
from prognos.cohort.feature import Feature
from prognos.errors import InputError

EXISTS = "expect_column_to_exist"
OF_TYPE = "expect_column_values_to_be_of_type"
UNIQUE = "expect_column_values_to_be_unique"
NOT_NULL = "expect_column_values_to_not_be_null"
BETWEEN = "expect_column_values_to_be_between"
IN_SET = "expect_column_values_to_be_in_set"
NOT_IN_SET = "expect_column_values_to_not_be_in_set"
GREATER = "expect_column_pair_values_a_to_be_greater_than_b"

Severity = Literal["critical", "warning", "info"]

_ROW_RULES: dict[str, Any] = {
    BETWEEN: "range",
    IN_SET: "in_set",
    NOT_IN_SET: "not_in_set",
    NOT_NULL: "not_null",
    GREATER: "greater",
    "expect_column_pair_values_to_be_equal": "equal",
    "expect_column_pair_values_to_be_in_set": "pair_in_set",
}
_TYPES = {"float64": "numbers", "str": "text", "datetime64": "dates"}


class Expectation(BaseModel, frozen=True):  # type: ignore[no-redef]  # pydantic's plugin has a `kwargs` too
    type: str
    kwargs: dict[str, Any]
    severity: Severity = "critical"

    @classmethod
    def of(cls, kind: str, column: str, severity: Severity = "critical", **kwargs: Any) -> "Expectation":
        return cls(type=kind, kwargs={"column": column, **kwargs}, severity=severity)

    @property
    def columns(self) -> tuple[str, ...]:
        named = [self.kwargs[key] for key in ("column", "column_A", "column_B") if key in self.kwargs]
        return (*named, *(self.kwargs.get("column_list") or ()))

    @property
    def critical(self) -> bool:
        return self.severity == "critical"

    def on(self, column: str) -> "Expectation":
        return self.model_copy(update={"kwargs": self.kwargs | {"column": column}})

    def describe(self) -> str:
        share = self.kwargs.get("mostly", 1)
        return f"{self.columns[0] if self.columns else 'the table'} {self._demand()}" + (
            f" in at least {share * 100:g}% of rows" if share != 1 else ""
        )

    def rule(self) -> Rule | None:
        """The form that guards prediction. A rule about a share or a subset of rows has none: it gates training."""
        get = self.kwargs.get
        if self.type not in _ROW_RULES or self.severity == "info" or get("mostly", 1) != 1 or get("row_condition"):
            return None
        kind = _ROW_RULES[self.type]
        return Rule(
            kind=kind,
            columns=self.columns,
            text=self.describe(),
            critical=self.critical,
            low=_limit(get("min_value")),
            high=_limit(get("max_value")),
            strict_low=not get("or_equal") if kind == "greater" else bool(get("strict_min")),
            strict_high=bool(get("strict_max")),
            values=tuple(value for value in get("value_set") or get("value_pairs_set") or () if value is not None),
        )

    def _demand(self) -> str:
        get = self.kwargs.get
        match _ROW_RULES.get(self.type, self.type):
            case "range" if (get("min_value"), get("max_value")) == (-FINITE, FINITE):
                return "must be finite"
            case "range":
                low = f"{'above' if get('strict_min') else 'at least'} {get('min_value')}"
                high = f"{'below' if get('strict_max') else 'at most'} {get('max_value')}"
                limits = [text for text, key in ((low, "min_value"), (high, "max_value")) if get(key) is not None]
                return "must be " + " and ".join(limits)
            case "in_set" | "not_in_set" as kind:
                values = [str(value) for value in get("value_set") or ()]
                listed = ", ".join(values[:12]) + (", ..." if len(values) > 12 else "")
                return f"must {'be one' if kind == 'in_set' else 'be none'} of {listed}"
            case "not_null":
                return "must have a value"
            case "greater":
                return f"must be {'at least' if get('or_equal') else 'above'} {get('column_B')}"
            case "equal":
                return f"must equal {get('column_B')}"
            case "expect_column_to_exist":
                return "must be a column"
            case "expect_column_values_to_be_unique":
                return "must not repeat"
            case "expect_column_values_to_be_of_type":
                return f"must hold {_TYPES.get(get('type_', ''), get('type_'))}"
        settings = {key: value for key, value in self.kwargs.items() if key not in ("column", "column_A", "mostly")}
        return f"must pass {self.type}" + (f" with {settings}" if settings else "")


def _limit(value: float | str | None) -> float | None:
    if isinstance(value, str):
        return float((pd.Timestamp(value) - pd.Timestamp(0)) / pd.Timedelta(days=1))
    return value


class Meta(BaseModel, frozen=True):
    drafted_for: tuple[str, ...] | None = None
    """The columns that the study used when the suite was drafted. None in a suite written by hand."""


class Suite(BaseModel, frozen=True):
    expectations: tuple[Expectation, ...]
    meta: Meta | None = None


def load_suite(path: Path) -> Suite:
    try:
        return Suite.model_validate_json(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read the suite {path}: {error.strerror}. Every project needs one.") from error
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"]))
        raise InputError(f"{path} is not a Great Expectations suite: {where} {problem['msg']}.") from error


def inherit(expectations: Iterable[Expectation], features: Iterable[Feature]) -> list[Expectation]:
    """Turns each rule on a source, `table.code`, into rules on its summaries; and adds what a summary always obeys."""
    heirs: dict[str, list[str]] = {}
    implied, means = [], set()
    for feature in features:
        for source in feature.sources:
            heirs.setdefault(source, []).extend([feature.name] if feature.keeps_unit else [])
        if feature.is_flag:
            implied.append(Expectation.of(IN_SET, feature.name, value_set=[0, 1]))
        elif feature.summary in ("count", "distinct") or feature.summary.startswith("days_"):
            implied.append(Expectation.of(BETWEEN, feature.name, min_value=0))
        if feature.summary == "mean":
            means.add(feature.name)
    inherited = []
    for expectation in expectations:
        source = expectation.kwargs.get("column", "")
        if source not in heirs:
            inherited.append(expectation)
            continue
        # The mean of some zeros and ones is neither.
        skipped = means if expectation.type in (IN_SET, NOT_IN_SET) else ()
        inherited += [expectation.on(name) for name in heirs[source] if name not in skipped]
    return inherited + implied
