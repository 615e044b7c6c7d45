"""How a model's inputs were worked out from tables of lines, so that other tables can give the same columns."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import pydantic

from prognos.cohort.feature import Feature
from prognos.config.section import Section
from prognos.config.study import Study
from prognos.errors import InputError


class Histories(Section):
    features: tuple[Feature, ...] = ()
    outcomes: tuple[str, ...] = ()
    """Those whose flag of an earlier event is an input."""
    meaning: dict[str, Any] = pydantic.Field(default_factory=dict)
    """The study's keys that decide what the summaries mean."""

    @classmethod
    def of(cls, study: Study, features: Sequence[Feature], inputs: Iterable[str]) -> Self:
        flags = {feature.name for feature in features if feature.position is None}.intersection(inputs)
        outcomes = tuple(name for name in study.outcomes if f"{name}_before" in flags)
        return cls(features=tuple(features), outcomes=outcomes, meaning=_meaning(study, outcomes) if features else {})

    def require_same(self, study: Study, origin: str) -> None:
        theirs = _meaning(study, self.outcomes)
        for key, value in self.meaning.items():
            if theirs.get(key) != value:
                raise InputError(
                    f"{origin}: {key} is {theirs.get(key, 'absent')}, and the model was trained with {value}. "
                    "Its inputs would mean something else. Write it as in the model's study."
                )


def _meaning(study: Study, outcomes: Iterable[str]) -> dict[str, Any]:
    meaning: dict[str, Any] = {"the number of history entries": len(study.history)}
    for number, entry in enumerate(study.history, 1):
        # The model's own codes are used, however many the study would choose.
        meaning[f"history entry {number}"] = entry.model_dump(mode="json", exclude_defaults=True, exclude={"max_codes"})
        table = study.tables[entry.table]
        meaning[f"tables.{entry.table}.value"] = list(table.value)
        meaning[f"the number of columns in tables.{entry.table}.code"] = len(table.code)
    meaning["index"] = study.index.model_dump(mode="json", exclude_defaults=True, exclude={"date", "column"})
    meaning["follow_up.unit"] = study.follow_up.unit if study.follow_up else "days"
    for name in outcomes:
        if outcome := study.outcomes.get(name):
            meaning[f"outcomes.{name}"] = outcome.meaning
    return meaning
