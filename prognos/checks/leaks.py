"""Predictors that may not have been known at the index. No rule finds every leak, and each can be overruled."""

import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from prognos.checks.leak_names import later_meaning
from prognos.checks.leak_signals import ALONE, Probe
from prognos.checks.validation import Check, Validation
from prognos.cohort.build import Cohort
from prognos.cohort.sample import Sample
from prognos.config.study import Study
from prognos.errors import InputError, suggest

# With fewer events, or fewer without, chance alone gives a high AUROC.
_MIN_PER_CLASS = 10
_CODED_LEVELS, _WEAK = 10, 0.6


@dataclass(frozen=True)
class Leak:
    columns: tuple[str, ...]
    rule: Literal["strength", "missingness", "pure_bin", "name", "together"]
    text: str
    """Why, in words and without a patient's value."""


def find_leaks(sample: Sample, dated: Collection[str] = ()) -> list[Leak]:
    """`dated` names the predictors that come from lines before the index, whatever their names say."""
    probe, leaks = Probe.of(sample), []
    enough = min(probe.label.sum(), (1 - probe.label).sum()) >= _MIN_PER_CLASS
    for name in sample.predictors:
        leak = _alone(probe, name) if enough else None
        if not leak and name not in dated:
            leak = _by_name(probe, name, enough=enough)
        if leak:
            leaks.append(leak)
    suspects = {leak.columns[0] for leak in leaks}
    while found := probe.together([name for name in sample.predictors if name not in suspects]):
        leaks.append(Leak(tuple(found[0]), "together", f"together they give the outcome away (AUROC {found[1]:.3f})"))
        suspects.update(found[0])
    return leaks


def _alone(probe: Probe, name: str) -> Leak | None:
    values = probe.numbers(name)
    if (strength := probe.strength(values)) >= ALONE:
        return Leak((name,), "strength", f"alone it nearly gives the outcome away (AUROC {strength:.3f})")
    if np.isnan(values).any() and (strength := probe.strength(np.isnan(values).astype(float))) >= ALONE:
        text = f"whether it is missing nearly gives the outcome away (AUROC {strength:.3f})"
        return Leak((name,), "missingness", text)
    return Leak((name,), "pure_bin", pure) if (pure := probe.pure_bin(name)) else None


def _by_name(probe: Probe, name: str, *, enough: bool) -> Leak | None:
    """Follow-up time and cost are amounts, and bands of them would still say much about the outcome."""
    meaning = later_meaning(name)
    coded = meaning and enough and probe.predictors[name].nunique() <= _CODED_LEVELS
    if coded and probe.strength(probe.numbers(name)) < _WEAK:
        meaning = later_meaning(name, loosely=False)
    return Leak((name,), "name", f"its name speaks of {meaning}") if meaning else None


def strongest_predictors(sample: Sample, count: int = 5) -> dict[str, float]:
    """Those with the highest AUROC alone: where to look first for a leak that no rule found."""
    probe = Probe.of(sample)
    strengths = {name: probe.strength(probe.numbers(name)) for name in sample.predictors}
    return dict(sorted(strengths.items(), key=lambda item: -item[1])[:count])


def leak_checks(study: Study, cohort: Cohort, outcomes: Iterable[str]) -> Validation:
    for name in study.accept_leaks:
        if name not in cohort.predictors:
            raise InputError(f"accept_leaks: '{name}' is not a predictor. {suggest(name, cohort.predictors)}")
    dated, checks = {feature.name for feature in cohort.features}, dict[tuple[str, ...], Check]()
    for outcome in outcomes:
        for leak in find_leaks(cohort.sample(outcome), dated):
            checks.setdefault(leak.columns, _check(leak, outcome, study))
    return Validation(tuple(checks.values()) or (Check("no predictor may look like a leak", True, True),))


def _check(leak: Leak, outcome: str, study: Study) -> Check:
    rule = f"{', '.join(leak.columns)} must not leak {outcome}"
    if not (waiting := [name for name in leak.columns if name not in study.accept_leaks]):
        reasons = "; ".join(dict.fromkeys(study.accept_leaks[name] for name in leak.columns))
        return Check(rule, False, False, f"{leak.text}. The study accepts this: {reasons}")
    entries = ", ".join(f"{json.dumps(name, ensure_ascii=False)}: YOUR REASON" for name in waiting)
    remedy = f"Take it out of the predictors or, if it is known at the index, add `accept_leaks: {{{entries}}}`"
    return Check(rule, False, True, f"{leak.text}. {remedy} to the study")
