"""The study's keys for what happens after the index."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from prognos.config.history import Code, Codes, as_written
from prognos.config.section import OneOrMore, Section

DAYS = {"days": 1.0, "weeks": 7.0, "months": 365.25 / 12, "years": 365.25}

Label = Annotated[
    str, Field(min_length=1), BeforeValidator(lambda value: str(value) if isinstance(value, bool) else value)
]


class FollowUp(Section):
    horizon: float = Field(gt=0)
    """How far ahead the risk looks."""
    unit: Literal["days", "weeks", "months", "years"] = "days"
    """The unit of the horizon, the landmark and every time column that holds numbers."""
    time: str | None = None
    """The column with the time from the start of follow-up to death or last contact."""
    last_contact: str | None = None
    """The column with the date of death or last contact."""
    censoring_depends_on: OneOrMore[str] | None = None
    """The columns that censoring weights are conditioned on. By default the predictors, if they foretell censoring."""

    @model_validator(mode="after")
    def _has_one_end(self) -> Self:
        if self.time and self.last_contact:
            raise ValueError("give either 'time' or 'last_contact'.")
        return self


class LossOfContact(Section):
    tables: OneOrMore[str] = Field(min_length=1)
    """The tables whose lines are contacts."""
    silent_days: float = Field(gt=0)
    """Those with a line in so many days before the index are at risk. More silent days must follow the last line."""


class Outcome(Section):
    column: str | None = None
    """A column of the patient table that says what became of the patient."""
    date: str | None = None
    """A column with the event's date, empty for none."""
    table: str | None = None
    """A table of lines. The event is the first line after the index; a patient with an earlier one is not at risk."""
    loss_of_contact: LossOfContact | None = None
    """The event is the patient's last line."""
    event: OneOrMore[Label] = ()
    """The column's values, or the table's codes, that are the event."""
    prefixes: OneOrMore[Code] = ()
    """The beginnings of the table's codes that are the event."""
    recurs: bool = False
    """Patients with an earlier line stay at risk, as for a hospital stay."""
    competing_event: OneOrMore[Label] = ()
    """The column's values after which the event cannot happen."""
    no_event: OneOrMore[Label] = ()
    """The column's values that mean no event. Any value that is listed nowhere is then a missing outcome."""
    time: str | None = None
    """This outcome's own time column, in place of the follow-up's."""
    competing: str | None = None
    """An outcome after which this one cannot happen, or `none`. By default one named `death` or the like."""
    label: str | None = None
    """The outcome in words, for reports and the calculator."""

    @property
    def codes(self) -> Codes:
        return Codes(codes=self.event, prefixes=self.prefixes)

    @property
    def meaning(self) -> dict[str, Any]:
        """The keys that say what the event is."""
        return self.model_dump(mode="json", exclude_defaults=True, exclude={"label", "competing"})

    @model_validator(mode="before")
    @classmethod
    def _codes_are_text(cls, data: Any) -> Any:
        if isinstance(data, dict) and data.get("table"):
            event = data.get("event")
            for code in event if isinstance(event, list | tuple) else [event]:
                as_written(code)
        return data

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if sum(bool(origin) for origin in (self.column, self.date, self.table, self.loss_of_contact)) != 1:
            raise ValueError("give one of 'column', 'date', 'table' and 'loss_of_contact'.")
        if (self.prefixes or self.recurs) and not self.table:
            raise ValueError("'prefixes' and 'recurs' need 'table'.")
        if self.event and not (self.column or self.table):
            raise ValueError("'event' needs 'column' or 'table'.")
        if (self.competing_event or self.no_event) and not self.column:
            raise ValueError("'competing_event' and 'no_event' need 'column'.")
        return self
