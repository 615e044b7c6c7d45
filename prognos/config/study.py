"""The study file: who, from when, how far ahead, knowing what."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from prognos.config.competing import NOTHING, competitor_of, require_deaths_settled
from prognos.config.expression import ExpressionText, columns_in, formulas_for, parse, sources_of
from prognos.config.history import Enrolment, Extract, History, Index
from prognos.config.outcome import DAYS, FollowUp, Outcome
from prognos.config.reporting import Threshold
from prognos.config.section import Document, Name, OneOrMore, Section
from prognos.config.source import Source
from prognos.errors import suggest

PATIENTS = "patients"

Remedy = Literal["stop", "missing", "leave_out"]


class TableSpec(Source):
    """A table, and the part that its columns play."""

    time: str | None = None
    """The column that dates each line. A table with one is a table of lines, with any number for each patient."""
    code: OneOrMore[str] = ()
    """The columns that say what a line is about: a diagnosis, a test, a drug."""
    value: OneOrMore[str] = ()
    """The columns that hold a line's measurements or amounts."""

    @model_validator(mode="after")
    def _lines_are_dated(self) -> Self:
        if (self.code or self.value) and not self.time:
            raise ValueError("'code' and 'value' need 'time', the column that dates each line.")
        return self


class ColumnSpec(Section):
    label: str | None = None
    """The column in words."""
    unit: str | None = None
    """Its unit of measurement."""
    values: dict[str, str] = Field(default_factory=dict)
    """What its codes mean."""


class Study(Document):
    title: str = ""
    """The question in a line."""
    protocol: str = "default"
    """A built-in protocol, or the path of a protocol file in the workspace."""
    seed: int = Field(0, ge=0, lt=2**31)
    """Fixes the folds and the search."""
    source: str | None = None
    """Whose patients these are. Ids are compared only within one source. By default the project's name."""
    tables: dict[Name, TableSpec]
    """The table named `patients` has a row for each patient or episode."""
    id: str | None = None
    """The column that identifies a patient in every table."""
    include: OneOrMore[ExpressionText] = ()
    """Conditions that a patient must meet, in training and at prediction."""
    derive: dict[str, ExpressionText] = Field(default_factory=dict)
    """New columns, each from earlier ones. They travel with the model, whose callers send the source columns."""
    predictors: OneOrMore[str] = ()
    """Columns of the patient table. Every history summary is a predictor too."""
    absent: OneOrMore[str] = ()
    """When a registered model is tested on this study: its inputs that these data lack, which count as missing."""
    predictor_sets: dict[Name, OneOrMore[str]] = Field(default_factory=dict)
    """Sets to compare, each of predictors or names of history entries. Every arm is run on each."""
    known_at_index: bool = False
    """Your word that every predictor is known at the index. Without it, versions wait in Staging."""
    history: tuple[History, ...] = ()
    """Predictors from tables of lines."""
    index: Index = Index()
    """The moment of prediction."""
    enrolment: Enrolment | None = None
    """When each patient's lines were recorded. It gives the look-back and censors follow-up."""
    extract: Extract = Extract()
    """The period that the tables cover."""
    follow_up: FollowUp | None = None
    """Without it, every patient's outcome is taken as completely observed."""
    outcomes: dict[Name, Outcome] = Field(min_length=1)
    """Each gets its own model, named `project.outcome`."""
    impossible: Remedy | dict[str, Remedy] = "stop"
    """What happens to a value that breaks a critical rule of the suite: for all columns, or for each by name."""
    accept_leaks: dict[str, Annotated[str, Field(min_length=3)]] = Field(default_factory=dict)
    """Predictors that look like leaks and are not, each with the reason. The report shows it."""
    site: str | None = None
    """The column that names each patient's hospital or region, for evaluation by site."""
    date: str | None = None
    """The column that places each patient in calendar time, for evaluation by date."""
    subgroups: OneOrMore[str] = ()
    """Columns by which the report splits performance. By default age and sex, where they are predictors."""
    comparator: str | None = None
    """A column with an existing score, which a model must then beat in place of the constant risk."""
    threshold: Threshold = "youden"
    """The risk from which a patient is flagged, or how to choose it."""
    expected_r2_share: float = Field(0.15, gt=0, lt=1)
    """The Cox-Snell R² that you expect, as a share of its maximum, for the sample size."""
    min_cell: int = Field(5, ge=1)
    """Smaller counts of patients are masked in every logged table and figure."""
    columns: dict[str, ColumnSpec] = Field(default_factory=dict)
    """Labels and units."""

    @property
    def later_columns(self) -> set[str]:
        """The columns that describe what happened after the index."""
        named = [column for each in self.outcomes.values() for column in (each.column, each.date, each.time)]
        named += [self.follow_up.time, self.follow_up.last_contact] if self.follow_up else []
        named += [self.enrolment.end] if self.enrolment and self.enrolment.table == PATIENTS else []
        later = {column for column in named if column}
        # An outcome that is a recode of one column says no more than that column does.
        return later.union(*(origin for name in later if len(origin := sources_of(self.derive, [name])) == 1))

    def comes_later(self, column: str) -> str | None:
        """The outcome or follow-up column that this one is, or is derived from."""
        behind = {column, *columns_in(formulas_for(self.derive, [column]).values())}
        return min(behind & self.later_columns, default=None)

    @property
    def unit_days(self) -> float:
        return DAYS[self.follow_up.unit if self.follow_up else "days"]

    def competitor(self, outcome: str) -> str | None:
        return competitor_of(outcome, self.outcomes) if self.follow_up else None

    @model_validator(mode="after")
    def _tables_exist(self) -> Self:
        if PATIENTS not in self.tables:
            raise ValueError(f"tables: one must be named '{PATIENTS}'.")
        lines = [name for name, table in self.tables.items() if table.time]
        # Each use of a table of lines, and whether it goes by codes.
        uses = [(each.table, each.chooses or bool(each.groups or each.prefix_length)) for each in self.history]
        uses += [(self.index.table, self.index.chooses)] if self.index.table else []
        for outcome in self.outcomes.values():
            uses += [(outcome.table, outcome.codes.chooses)] if outcome.table else []
            uses += [(table, False) for table in outcome.loss_of_contact.tables] if outcome.loss_of_contact else []
        for table, by_code in uses:
            if table not in lines:
                raise ValueError(f"'{table}' is not a table with 'time'. {suggest(table, lines)}")
            if by_code and not self.tables[table].code:
                raise ValueError(f"tables.{table} needs 'code', the column that holds its codes.")
        if self.enrolment and self.enrolment.table not in self.tables:
            raise ValueError(f"enrolment.table is not a table. {suggest(self.enrolment.table, self.tables)}")
        if (uses or self.enrolment) and self.id is None:
            raise ValueError("lines and enrolment need 'id', the column that identifies a patient.")
        if len(self.tables) > 1 and self.id is None:
            raise ValueError("several tables need 'id', the column that joins them.")
        return self

    @model_validator(mode="after")
    def _outcomes_can_be_timed(self) -> Self:
        for name, outcome in self.outcomes.items():
            is_timed = not outcome.column or outcome.time or outcome.competing not in (None, NOTHING)
            if is_timed and self.follow_up is None:
                raise ValueError(f"outcomes.{name} needs 'follow_up', with a time and a horizon.")
            if outcome.loss_of_contact and self.extract.end is None:
                raise ValueError(f"outcomes.{name} needs 'extract.end': silence counts only while the extract runs.")
            if self.follow_up and not (outcome.time or self.follow_up.time or self.follow_up.last_contact):
                if outcome.column:
                    raise ValueError(f"outcomes.{name} needs a time: give follow_up 'time' or 'last_contact'.")
                if self.extract.end is None and not self.enrolment:
                    raise ValueError(
                        f"outcomes.{name} needs an end of follow-up: follow_up's 'time' or 'last_contact', "
                        "'enrolment' or 'extract.end'."
                    )
            others = [other for other in self.outcomes if other != name]
            if outcome.competing and outcome.competing not in (*others, NOTHING):
                raise ValueError(
                    f"outcomes.{name}.competing: '{outcome.competing}' is not another outcome. "
                    + suggest(outcome.competing, others)
                )
        if self.follow_up:
            require_deaths_settled(self.outcomes)
        return self

    @model_validator(mode="after")
    def _index_can_be_placed(self) -> Self:
        if self.index.landmark and not self.follow_up:
            raise ValueError("index.landmark needs 'follow_up', to know who was still followed then.")
        if self.index.look_back_days and not self.enrolment and self.extract.start is None:
            raise ValueError("index.look_back_days needs 'enrolment' or 'extract.start'.")
        if (
            self.follow_up
            and self.follow_up.last_contact
            and not (self.index.date or self.index.column or self.index.table)
        ):
            raise ValueError("follow_up.last_contact needs 'index', such as {column: COLUMN}.")
        return self

    @model_validator(mode="after")
    def _derives_in_order(self) -> Self:
        names = list(self.derive)
        for place, name in enumerate(names):
            if early := sorted(set(parse(self.derive[name]).columns) & set(names[place:])):
                raise ValueError(f"derive.{name} uses '{early[0]}' before it is derived. Reorder, or use a new name.")
        return self

    @model_validator(mode="after")
    def _nothing_later_is_an_input(self) -> Self:
        if not self.predictors and not self.history:
            raise ValueError("name at least one column under 'predictors', or add 'history'.")
        if self.id in self.predictors:
            raise ValueError(f"predictors: '{self.id}' is the patient id. Remove it.")
        if len(set(self.predictors)) < len(self.predictors):
            raise ValueError(f"predictors: '{max(self.predictors, key=self.predictors.count)}' is listed twice.")
        inputs = {"predictors": self.predictors, "include": columns_in(self.include), "index": [self.index.column]}
        inputs |= {"comparator": [self.comparator], "subgroups": self.subgroups}
        for key, used in inputs.items():
            for column in sorted(filter(None, used)):
                if later := self.comes_later(column):
                    origin = "" if later == column else f" comes from '{later}', which"
                    raise ValueError(f"{key}: '{column}'{origin} is known only after the index. Remove it.")
        return self
