"""How new patients differ from those that a model was trained on."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from prognos.config.expression import is_missing
from prognos.errors import InputError
from prognos.evaluation.unit_hints import unit_hint
from prognos.model.reference import Histogram, Reference
from prognos.model.risk_model import RiskModel
from prognos.stats.multiplicity import holm
from prognos.stats.two_sample import clearest_gap

Aspect = Literal["values", "missing", "risk", "refused"]

ALPHA = 0.01
# The least change in a share of patients that raises an alarm.
LEAST: dict[Aspect, float] = {"values": 0.1, "missing": 0.1, "risk": 0.1, "refused": 0.05}
# The final model's risks are spread a little differently from those of the fits that made the reference.
ODDS_SLACK = 1.2
_KEPT_FOR_HINTS = 10_000


@dataclass(frozen=True)
class Shift:
    """The share of patients in which one column differs most clearly."""

    name: str
    aspect: Aspect
    group: str
    """Whose share it is: `below 65`."""
    training: float
    now: float
    p: float
    """Adjusted for every test of the comparison."""
    alarm: bool = False
    hint: str = ""


@dataclass(frozen=True)
class Drift:
    rows: int
    outside: int
    """Rows outside the model's population, which enter no test."""
    refused: int
    """Other rows that get no risk."""
    shifts: tuple[Shift, ...]

    @property
    def alarm(self) -> bool:
        return self.outside == self.rows > 0 or any(shift.alarm for shift in self.shifts)


class _Tally:
    """One column of the new patients, in the reference's bins."""

    def __init__(self, reference: Histogram) -> None:
        self.reference, self.counts, self.missing = reference, np.zeros(len(reference.counts), int), 0
        self.some = np.empty(0)

    def add(self, values: np.ndarray) -> None:
        present = values[~is_missing(values)]
        self.counts += self.reference.count(present)
        self.missing += len(values) - len(present)
        if self.reference.edges:
            self.some = np.append(self.some, present[: _KEPT_FOR_HINTS - len(self.some)])


def compare(model: RiskModel, frames: Iterable[pd.DataFrame], alpha: float = ALPHA) -> Drift:
    """Each frame holds the model's inputs. Only counts are kept, so there may be any number of them."""
    if (reference := model.reference) is None:
        raise InputError("This model holds no description of its training patients. Train it again.")
    tallies = {name: _Tally(each) for name, each in reference.inputs.items()}
    risks = {factor: _Tally(reference.risks) for factor in (1 / ODDS_SLACK, 1, ODDS_SLACK)}
    rows = outside = refused = 0
    for frame in frames:
        columns, findings = model.contract.screen({name: frame[name] for name in model.inputs})
        inside, answered = np.ones(len(frame), bool), np.ones(len(frame), bool)
        for finding in findings:
            answered[finding.rows] &= not finding.refuses
            inside[finding.rows] &= finding.rule != "population"
        for name, tally in tallies.items():
            readable = inside.copy()
            for finding in findings:
                if finding.rule == "type" and finding.field == name:
                    readable[finding.rows] = False
            tally.add(columns[name][readable])
        risk = model.function(columns)[answered]
        for factor, tally in risks.items():
            tally.add(risk * factor / (1 - risk + risk * factor))
        rows, outside = rows + len(frame), outside + int((~inside).sum())
        refused += int((inside & ~answered).sum())
    shifts = [shift for name, tally in tallies.items() for shift in _input_shifts(name, tally, reference.min_cell)]
    shifts += [*_risk_shift(*risks.values()), *_refusals(reference, refused, rows - outside)]
    return Drift(rows, outside, refused, tuple(_judged(shifts, tallies, alpha)))


def _judged(shifts: list[Shift], tallies: dict[str, _Tally], alpha: float) -> Iterator[Shift]:
    for shift, p in zip(shifts, holm(np.array([shift.p for shift in shifts])).tolist(), strict=True):
        alarm = p <= alpha and abs(shift.now - shift.training) >= LEAST[shift.aspect]
        tally = tallies[shift.name] if alarm and shift.aspect == "values" else None
        yield replace(shift, p=p, alarm=alarm, hint=unit_hint(tally.reference, tally.some) if tally else "")


def _shift(
    name: str, aspect: Aspect, groups: list[str], before: np.ndarray, of_before: int, now: np.ndarray, of_now: int
) -> Iterator[Shift]:
    if groups and of_before and of_now:
        gap = clearest_gap(before, of_before, now, of_now, LEAST[aspect])
        yield Shift(name, aspect, groups[gap.place], gap.before, gap.now, gap.p)


def _input_shifts(name: str, tally: _Tally, min_cell: int) -> Iterator[Shift]:
    reference, present = tally.reference, int(tally.counts.sum())
    before, now = np.array(reference.counts), tally.counts
    if reference.levels:
        groups = [*(f"'{level}'" for level in reference.levels), "a rare or new level"]
    else:
        groups = [f"below {edge:.10g}" for edge in reference.edges]
        before, now = before.cumsum()[:-1], now.cumsum()[:-1]
    yield from _shift(name, "values", groups, before, sum(reference.counts), now, present)
    rows = present + tally.missing
    yield from _rare(name, "missing", reference.missing, reference.patients, tally.missing, rows, min_cell)


def _rare(
    name: str, aspect: Aspect, before: int, of_before: int, now: int, of_now: int, min_cell: int
) -> Iterator[Shift]:
    """A saved 0 may hide a small cell, so it is tested as the hidden count that is nearest to the new share."""
    tested = before or min(min_cell - 1, round(now / max(of_now, 1) * of_before))
    for shift in _shift(name, aspect, [aspect], np.array([tested]), of_before, np.array([now]), of_now):
        yield replace(shift, training=before / of_before)


def _refusals(reference: Reference, refused: int, rows: int) -> Iterator[Shift]:
    trained = max(each.patients for each in reference.inputs.values())
    for shift in _rare("rows", "refused", reference.refused, trained, refused, rows, reference.min_cell):
        yield shift if shift.now > shift.training else replace(shift, p=1)


def _risk_shift(lowered: _Tally, given: _Tally, raised: _Tally) -> Iterator[Shift]:
    """Each share is tested with the risks moved, within the slack, towards the reference."""
    reference, rows = lowered.reference, int(lowered.counts.sum())
    before, patients = np.cumsum(reference.counts)[:-1], sum(reference.counts)
    expected = np.rint(before / patients * rows).astype(int)
    now = np.clip(expected, raised.counts.cumsum()[:-1], lowered.counts.cumsum()[:-1])
    groups = [f"below {100 * edge:.10g}%" for edge in reference.edges]
    for shift in _shift("risk", "risk", groups, before, patients, now, rows):
        share = float(given.counts.cumsum()[groups.index(shift.group)] / rows)
        yield replace(shift, now=share, p=shift.p if abs(shift.now - shift.training) >= LEAST["risk"] else 1)
